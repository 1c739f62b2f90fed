/* Find prints each output's name and the offsets of its set bits, as standard input arrives.
 * It works with any text program that is compiled under the name "scan":
 *
 *     pablo-opt --scanner --name scan testdata/pablo/email.pir -o scan.o
 *     pablo-opt --scanner --name scan testdata/pablo/email.pir -o scan.h
 *     cc -I. examples/find/find.c scan.o -o find
 *     tail -f mail.log | ./find
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "scan.h"

static int print(void *out, uint32_t output, uint64_t offset, const uint64_t *words, size_t count) {
	static const char *const names[] = scan_OUTPUT_NAMES;
	if (scan_IS_NUMBER(output)) {
		fprintf(out, "%s = %" PRIu64 "\n", names[output], words[0]);
	} else {
		for (size_t i = 0; i < count; i++) {
			for (uint64_t word = words[i]; word != 0; word &= word - 1) {
				fprintf(out, "%s %" PRIu64 "\n", names[output], offset + 64 * i + __builtin_ctzll(word));
			}
		}
	}
	return ferror(out) ? 1 : 0; /* a positive result ends the scan */
}

static int fail(const char *why) {
	fprintf(stderr, "find: %s\n", why);
	return 1;
}

int main(void) {
	void *scan = scan_open(print, stdout);
	if (scan == NULL) return fail("out of memory");

	static char bytes[1 << 16];
	ssize_t length;
	while ((length = read(STDIN_FILENO, bytes, sizeof bytes)) > 0 && scan_feed(scan, bytes, length) == 0) {
		fflush(stdout); /* the next read may wait */
	}

	int status = scan_close(scan);
	if (status < 0) return fail("out of memory");
	if (status > 0 || fflush(stdout) != 0) return fail("cannot write");
	return length < 0 ? fail("cannot read") : 0;
}
