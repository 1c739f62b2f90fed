// Coroutines yield, throw, are destroyed midway, and resume one another without growing the stack.
// FLAGS: -std=c++20
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <string>

struct Task {
	struct promise_type;
	using Handle = std::coroutine_handle<promise_type>;
	struct Return : std::suspend_always {
		std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().caller; }
	};
	struct promise_type {
		int value;
		std::exception_ptr thrown;
		std::coroutine_handle<> caller = std::noop_coroutine();
		Task get_return_object() { return {Handle::from_promise(*this)}; }
		std::suspend_always initial_suspend() { return {}; }
		Return final_suspend() noexcept { return {}; }
		std::suspend_always yield_value(int x) { return value = x, std::suspend_always{}; }
		void return_value(int x) { value = x; }
		void unhandled_exception() { thrown = std::current_exception(); }
	};
	Handle handle;
	~Task() { handle.destroy(); }
	bool await_ready() { return false; }
	Handle await_suspend(std::coroutine_handle<> caller) { return handle.promise().caller = caller, handle; }
	int await_resume() {
		if (handle.promise().thrown)
			std::rethrow_exception(handle.promise().thrown);
		return handle.promise().value;
	}
	int next() { return handle.resume(), await_resume(); }
};

Task squares() {
	struct Noisy { ~Noisy() { std::puts("destroyed"); } } noisy;
	for (int i = 0;; i++)
		co_yield i * i;
}

Task one(bool fails) {
	if (fails)
		throw 7;
	co_return 1;
}

Task count(int n) {
	int sum = 0;
	try {
		co_await one(true);
	} catch (int thrown) {
		std::printf("caught %d\n", thrown);
	}
	while (n--)
		sum += co_await one(false);
	co_return sum;
}

// It suspends only now and then, and may throw instead.
struct Sometimes {
	int x;
	bool await_ready() { return x % 3 == 0; }
	bool await_suspend(std::coroutine_handle<>) { return x == 13 ? throw x : x % 3 == 1; }
	double await_resume() { return x; }
};

__attribute__((noinline)) int risky(int x) { return x < 0 ? throw x : 2 * x; }

struct Wide { long a; double b; };

struct Holder {
	long base = 1000;
	// Values that are half computed, parameters of each kind, and objects.
	Task mix(Wide w, std::string name, const int &n, long double scale) {
		alignas(16) char aligned[3] = "ok";
		for (int i = 0; i < n; i++) {
			try {
				long sum = risky(i) + base * co_await Sometimes{i} + (i % 2 ? co_await Sometimes{i + 1} : w.b) * scale;
				name += std::to_string(sum + w.a++) + ",";
			} catch (int thrown) {
				name += "!";
			}
			co_yield name.size();
		}
		std::printf("%s %s\n", name.c_str(), aligned);
		co_return -1;
	}
};

// Its result is converted late, its frames are poisoned when they go, and it lets exceptions out.
struct Eager {
	struct promise_type;
	using Handle = std::coroutine_handle<promise_type>;
	struct Proxy {
		Handle handle;
		~Proxy() { std::puts("proxy gone"); }
		operator Eager() { return {handle}; }
	};
	struct promise_type {
		static void *operator new(size_t size, int mode) noexcept { return mode < 0 ? nullptr : std::malloc(size); }
		static void operator delete(void *frame, size_t size) {
			explicit_bzero(frame, size), std::free(frame), std::puts("freed");
		}
		static Eager get_return_object_on_allocation_failure() { return {}; }
		Proxy get_return_object() { return {Handle::from_promise(*this)}; }
		std::suspend_never initial_suspend() { return {}; }
		std::suspend_always final_suspend() noexcept { return {}; }
		void return_void() {}
		void unhandled_exception() { throw; }
	};
	Handle handle;
};

Eager eager(int mode) {
	std::string kept(40, 'a' + mode);
	co_await std::suspend_always{};
	std::puts(kept.c_str());
	risky(-mode);
}

struct Detached {
	struct promise_type {
		long get_return_object() { return 42; }
		std::suspend_never initial_suspend() { return {}; }
		std::suspend_never final_suspend() noexcept { return {}; }
		void return_void() {}
		void unhandled_exception() {}
	};
};
template <> struct std::coroutine_traits<long, Detached> : Detached {};
long detached(Detached) { co_return; }

int main() {
	Holder holder;
	int rounds = 16;
	Task mixed = holder.mix({5, 0.5}, "mixed:", rounds, 4);
	while (!mixed.handle.done())
		mixed.handle.resume(), std::printf("%d ", mixed.handle.promise().value);
	for (int mode = -1; mode < 2; mode++)
		if (Eager e = eager(mode); e.handle) {
			try {
				e.handle.resume();
			} catch (int thrown) {
				std::printf("escaped %d\n", thrown);
			}
			std::printf("%d\n", e.handle.done());
			e.handle.destroy();
		}
	std::printf("%ld %d\n", detached({}), std::coroutine_handle<>(std::noop_coroutine()).done());
	{
		Task generator = squares();
		for (int i = 0; i < 3; i++)
			std::printf("%d ", generator.next());
	}
	std::printf("%d\n", count(1000000).next());
}
