package minir

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isFlowSafe reports whether text needs no quotes inside brackets, for any YAML reader.
func isFlowSafe(text string) bool {
	if text == "" || text == "-" || text == "<<" {
		return false
	}
	startsBadly := strings.ContainsRune("!&*|>%@`'\": ", rune(text[0])) || strings.HasPrefix(text, "- ")
	endsBadly := strings.HasSuffix(text, " ") || strings.HasSuffix(text, ":")
	holdsSyntax := strings.Contains(text, ": ") || strings.ContainsAny(text, ",[]{}#?")
	return !startsBadly && !endsBadly && !holdsSyntax && isPrintable(text)
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// typedWords are those that some version of YAML reads as other than text.
var typedWords = []string{"true", "false", "yes", "no", "on", "off", "null"}

// isWord reports whether text, written without quotes, is still text.
func isWord(text string) bool {
	return isFlowSafe(text) && (text[0] == '_' || text[0] == '$' || text[0] >= 'A' && text[0] != '~') &&
		!slices.ContainsFunc(typedWords, func(word string) bool { return strings.EqualFold(word, text) })
}

// appendQuoted writes any bytes as a string. Go's escapes are all YAML's too.
func appendQuoted(b []byte, text string) []byte {
	switch {
	case !utf8.ValidString(text):
		return append(base64.StdEncoding.AppendEncode(append(b, "!!binary '"...), []byte(text)), '\'')
	case isPrintable(text):
		return append(append(append(b, '\''), strings.ReplaceAll(text, "'", "''")...), '\'')
	}
	return strconv.AppendQuote(b, text)
}

// maxSimpleKey is less than the longest key that YAML allows without a "?" before it.
const maxSimpleKey = 100

// appendKey writes a key of a map in brackets.
func appendKey(b []byte, key *Value) []byte {
	if len(key.Text) > maxSimpleKey {
		b = append(b, "? "...)
	}
	return append(appendValue(b, key), ": "...)
}

// appendValue writes v on one line. The reader has bounded its depth.
func appendValue(b []byte, v *Value) []byte {
	b = appendTag(b, v.Tag)
	switch {
	case v.Kind == List:
		b = append(b, '[')
		for i := range v.Items {
			b = appendValue(appendComma(b, i), &v.Items[i])
		}
		return append(b, ']')
	case v.Kind == Map:
		b = append(b, '{')
		for i := 0; i < len(v.Items); i += 2 {
			b = appendValue(appendKey(appendComma(b, i), &v.Items[i]), &v.Items[i+1])
		}
		return append(b, '}')
	case v.Kind == Plain && v.Text == "" && v.Tag == "":
		return append(b, "null"...)
	case v.Kind == Plain && isFlowSafe(v.Text):
		return append(b, v.Text...)
	}
	return appendQuoted(b, v.Text)
}

func appendTag(b []byte, tag string) []byte {
	if tag == "" {
		return b
	}
	if name, standard := strings.CutPrefix(tag, "!!"); standard {
		tag = "tag:yaml.org,2002:" + name
	}
	readable := strings.NewReplacer("%21", "!", "%2C", ",", "%2F", "/")
	return append(append(append(b, "!<"...), readable.Replace(url.PathEscape(tag))...), "> "...)
}

func appendComma(b []byte, index int) []byte {
	if index > 0 {
		b = append(b, ", "...)
	}
	return b
}
