// The debugger stops here, and looks at the caller. This file has no debug information.
void stop(void) {}
long opaque(long x) { return x; }
