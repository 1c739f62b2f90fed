// The thunk of a variadic virtual function hands on what it cannot name.
#include <stdarg.h>
#include <stdio.h>

struct First { virtual ~First() {} long first = 1; };
struct Second { virtual void say(double weight, __int128 wide, const char *format, ...) = 0; };
struct Both : First, Second {
	void say(double weight, __int128 wide, const char *format, ...) override;
};

void Both::say(double weight, __int128 wide, const char *format, ...) {
	va_list list;
	va_start(list, format);
	printf("%ld %g %ld: ", first, weight, (long)(wide >> 64));
	vprintf(format, list);
	va_end(list);
}

int main() {
	Second *volatile second = new Both;
	second->say(0.5, (__int128)9 << 64, "%d %s %ld %d %g %g %g %g %g %g %g %g %g %Lg\n",
	            1, "two", 3L, 4, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0L);
	second->say(1, 0, "nothing\n");
}
