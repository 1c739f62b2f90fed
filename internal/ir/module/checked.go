package module

import "strings"

// CheckedArguments describes __NAME_chk, which _FORTIFY_SOURCE calls in place of NAME. It has
// a letter for each fixed argument: d the destination, r its room, n the most bytes that are written,
// s a string that is copied whole, f a flag that asks for more checks, and . any other.
var CheckedArguments = map[string]string{
	"memcpy": "d.nr", "memmove": "d.nr", "mempcpy": "d.nr", "memset": "d.nr", "memccpy": "d..nr",
	"strcpy": "dsr", "stpcpy": "dsr", "strncpy": "d.nr", "stpncpy": "d.nr", "strlcpy": "d.nr",
	"strcat": "d.r", "strncat": "d..r", "strlcat": "d..r",
	"sprintf": "dfr.", "vsprintf": "dfr..", "snprintf": "dnfr.", "vsnprintf": "dnfr..",
}

// Unchecked is the function that the given one calls after its checks, or empty.
func Unchecked(name string) string {
	inner, hasPrefix := strings.CutPrefix(name, "__")
	plain, hasSuffix := strings.CutSuffix(inner, "_chk")
	if !hasPrefix || !hasSuffix || CheckedArguments[plain] == "" {
		return ""
	}
	return plain
}
