package legalize

// Awkward lends the tests outside the package its patterns.
var Awkward = awkward
