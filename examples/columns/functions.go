package main

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Queries can call any Go function that is listed here. One of numbers replaces a whole batch of them.
var (
	numberFunctions = map[string]func([]float64){
		"exp": func(xs []float64) { replaceAll(xs, math.Exp) },
		"log": func(xs []float64) { replaceAll(xs, math.Log) },
		"tax": func(xs []float64) { replaceAll(xs, tax) },
	}
	textFunctions = map[string]func(string) int{"letters": utf8.RuneCountInString, "words": words}
)

// replaceAll is inlined, and so calls f directly.
func replaceAll(xs []float64, f func(float64) float64) {
	for i, x := range xs {
		xs[i] = f(x)
	}
}

// tax is a tenth of the first 100, and a quarter of the rest.
func tax(amount float64) float64 {
	if amount <= 100 {
		return amount / 10
	}
	return 10 + (amount-100)/4
}

func words(s string) (n int) {
	for range strings.FieldsSeq(s) {
		n++
	}
	return n
}
