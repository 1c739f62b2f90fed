/* Scans a text in pieces of random size, each against an unmapped page, and prints the set bits.
 *
 *     feed TEXT SEED [stop N | starve N]
 *
 * A seed of 0 makes one feed. With stop, the Nth call of found ends the scan. With starve, the Nth
 * allocation fails. It aborts if the scanner breaks its contract.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "scan.h"

enum { page = 4096, stopped = 7 };

static long calls, stop_at, allocations, starve_at, blocks;
static uint64_t next[scan_OUTPUTS + 1], fed;
static int closing;

/* The test links with --wrap, so the scanner's allocations come here. */
void *__real_malloc(size_t), *__real_aligned_alloc(size_t, size_t), *__real_realloc(void *, size_t);
void __real_free(void *);

static void *filled(void *block, int byte, size_t size) {
	blocks++;
	return memset(block, byte, size);
}
static int starves(void) { return ++allocations == starve_at; }
void *__wrap_malloc(size_t size) { return starves() ? NULL : filled(__real_malloc(size), 0xa5, size); }
void *__wrap_calloc(size_t n, size_t size) { return starves() ? NULL : filled(__real_malloc(n * size), 0, n * size); }
void *__wrap_realloc(void *block, size_t size) { return starves() ? NULL : __real_realloc(block, size); }
void *__wrap_aligned_alloc(size_t align, size_t size) {
	assert(size % align == 0);
	return starves() ? NULL : filled(__real_aligned_alloc(align, size), 0xa5, size);
}
void __wrap_free(void *block) {
	blocks -= block != NULL;
	__real_free(block);
}

static int found(void *context, uint32_t output, uint64_t offset, const uint64_t *words, size_t count) {
	assert(context == &calls && output < scan_OUTPUTS && count > 0 && (stop_at == 0 || calls < stop_at));
	assert(offset >= next[output] && (scan_STREAMS || closing));
	for (size_t i = 0; i < 64 * count; i++) {
		if (words[i / 64] >> i % 64 & 1) {
			assert(offset + i < fed || closing);
			printf("%u %lu\n", output, offset + i);
			next[output] = offset + i + 1;
		}
	}
	return ++calls == stop_at ? stopped : -(calls % 2); /* only a positive result ends a scan */
}

static char *map(size_t size, int protection) {
	char *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert(pages != MAP_FAILED);
	return pages;
}

int main(int argc, char **argv) {
	const size_t most = 1 << 22;
	char *text = map(most, PROT_READ | PROT_WRITE), *fenced = map(most + 2 * page, PROT_NONE) + page;
	size_t length = fread(text, 1, most, fopen(argv[1], "rb"));
	int seed = atoi(argv[2]), status = 0;
	if (argc > 4) *(strcmp(argv[3], "stop") == 0 ? &stop_at : &starve_at) = atol(argv[4]);
	mprotect(fenced, most, PROT_READ | PROT_WRITE);
	srand(seed);

	void *scan = scan_open(found, &calls);
	while (scan && fed < length) {
		size_t size = seed == 0 ? length : rand() % 8 == 0 ? 512 - fed % 512 : rand() % (1u << rand() % 17);
		if (size > length - fed) size = length - fed;
		char *piece = memcpy(rand() % 2 ? fenced : fenced + most - size, text + fed, size);
		fed += size;
		int now = scan_feed(scan, size || rand() % 2 ? piece : NULL, size);
		assert(status == 0 || now == status);
		status = now;
		memset(piece, 0xff, size);
	}
	closing = 1;
	int last = scan ? scan_close(scan) : -1;
	assert((status == 0 || last == status) && blocks == 0);
	printf("status %d\n", last);
	return 0;
}
