// LOAD takes integer argument i from the boundFrame at f, where the binding at b says, and extends it.
#define LOAD(b, f, i, r) \
	MOVQ (binding_intSources+i*move__size+move_place)(b), r       \
	MOVQ const_intsOffset(f)(r*1), r                              \
	ANDQ (binding_intSources+i*move__size+const_maskOffset)(b), r \
	XORQ (binding_intSources+i*move__size+const_signOffset)(b), r \
	SUBQ (binding_intSources+i*move__size+const_signOffset)(b), r

#define LOAD_ALL(b, f) \
	LOAD(b, f, 0, DI); \
	LOAD(b, f, 1, SI); \
	LOAD(b, f, 2, DX); \
	LOAD(b, f, 3, CX); \
	LOAD(b, f, 4, R8); \
	LOAD(b, f, 5, R9)
