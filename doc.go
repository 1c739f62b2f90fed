// Package pablo is an optimizing compiler that Go programs can call, with no cgo.
//
// Its input is a [Source]: a [Module] whose functions are made with a [Builder], the text of
// [LLVM] IR, or a Pablo [Program] over integers of any width. [WriteAssembly] and [WriteObject]
// write x86-64 code for a linker, on any host. [Compile] and [CompileKernel] load it into this
// process: as native code on x86-64 under Linux, macOS or Windows, and elsewhere for an interpreter.
// [Bind] makes a plain Go function of a compiled one, [Imports] lets it call Go, and [Explain] shows
// what was compiled.
//
// To search texts, make a [Scanner]: of a [KernelFile] with [CompileKernels], or of a [Program] with
// [CompileScanner]. [Options.Passes] plugs rewrites of the caller's own into any compile.
//
// Loaded code may be called from many goroutines at once, and closed at any time. Each call has
// a guarded stack of its own, and never holds up the garbage collector. On Linux a bad address, a
// division by zero or a stack overflow ends the call with a [Fault], and the process goes on.
//
// Native code is as unsafe as C: it can overwrite any memory whose address it can compute.
package pablo
