"""How each project is built, tested and timed. A command runs in bash, at the root of the project's source."""

from dataclasses import dataclass, field

NEEDS = ("dpkg-dev, cmake, libtool-bin, libreadline-dev, tcl-dev, zlib1g-dev, libffi-dev, llvm-22, googletest, "
         "cargo, librust-regex+default-dev and librust-serde-json-dev")


@dataclass
class Project:
    name: str  # of a source package, or of a folder beside this file
    configure: str
    build: str  # what is timed
    tests: list[str]
    workload: str  # what it prints must not depend on the compiler
    prepare_tests: str = "true"
    prepare_workload: str = "true"
    more_tests: list[str] = field(default_factory=list)


def cmake(options: str) -> str:
    """CMake as Debian runs it: it takes the flags from the environment, but for the preprocessor's."""
    return f'CFLAGS+=" $CPPFLAGS" CXXFLAGS+=" $CPPFLAGS" cmake -B out -DCMAKE_BUILD_TYPE=None {options}'


def ctests(names: str) -> list[str]:
    return [f"make -C out {name} && ctest --test-dir out --output-on-failure --no-tests=error -R '^{name}$'"
            for name in names.split()]


CXX = "$CXX -std=c++17 $CPPFLAGS $CXXFLAGS $LDFLAGS"
ALL_CTESTS = ["make -C out && ctest --test-dir out --output-on-failure"]
TEXT = 'python3 "$WORKLOADS/text.py" > text'

PYTHON_TESTS = """abc abstract_numbers array ast augassign base64 baseexception bigaddrspace binascii binop bisect bool
    bytes calendar call class cmath code codeccallbacks codecs collections colorsys compare compile complex contains
    context contextlib copy copyreg coroutines csv ctypes dataclasses decorators defaultdict deque descr descrtut dict
    dictcomps dictviews difflib dis dynamic enum enumerate errno except_star exception_group exception_variations
    exceptions extcall fileio float fnmatch format fractions frame fstring funcattrs functools generators genexps
    getopt global grammar hash heapq hmac index int int_literal isinstance iter iterlen itertools json keyword
    keywordonlyarg list listcomps long longexp marshal math memoryio memoryview metaclass mmap named_expressions
    numeric_tower opcodes operator ordered_dict patma peepholer pow pprint property raise range re richcmp
    scope set setcomps slice sort strftime string strtod struct structseq subclassinit super symtable syntax
    sys_settrace textwrap tuple typechecks types typing unary unicode unpack unpack_ex userdict userlist utf8source
    with yield_from zlib"""

SQLITE_TESTS = """aggnested alter analyze autoinc between btree01 cast check collate1 conflict date delete distinct
    e_expr expr fkey1 fkey2 func func2 in index insert join json101 like limit main minmax misc1 pragma printf
    rowvalue savepoint select1 select2 select3 select4 select5 select6 sort subquery table trans trigger1 trigger2 types
    update upsert1 vacuum view where where2 window1 window2 with1 without_rowid1"""

# simdjson's CMake downloads data for its tests. These need only what the package has.
SIMDJSON = (f"{CXX} -Iinclude -Itests -Isrc -DSIMDJSON_BENCHMARK_DATA_DIR='\"jsonexamples/\"' -pthread "
            "{} out/libsimdjson.a")


def simdjson_tests(names: str) -> list[str]:
    return [SIMDJSON.format(f"tests/{name}.cpp") + " -o one-test && ./one-test" for name in names.split()]


PROJECTS = [
    Project(
        "lua5.4",  # Debian's makefile builds the library as C and as C++, and has no test but that Lua starts
        configure="""echo '#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"' > src/lua5.4-deb-multiarch.h""",
        build='make linux-readline LIBTOOL=libtool CC="$CC -std=gnu99" CXX="$CXX"',
        prepare_tests="$CXX $LDFLAGS src/lua.o src/.libs/liblua5.4-c++.a -lreadline -o src/lua-c++",
        tests=["make test LIBTOOL=libtool", 'src/lua5.4 "$WORKLOADS/mixed.lua"', 'src/lua-c++ "$WORKLOADS/mixed.lua"'],
        workload='src/lua5.4 "$WORKLOADS/mixed.lua"'),
    Project(
        "zlib", configure='CFLAGS+=" $CPPFLAGS" ./configure', build="make", tests=["make test", "make test64"],
        prepare_workload=TEXT, workload="./minigzip < text > text.gz; cksum text.gz; ./minigzip -d < text.gz | cksum"),
    Project(
        "sqlite3", configure='BUILD_CC="$CC" ./configure --disable-shared && make sqlite3.c',
        build="make libsqlite3.la", prepare_tests="make testfixture",
        tests=[f"./testfixture test/{name}.test" for name in SQLITE_TESTS.split()], more_tests=["make test"],
        prepare_workload="$CC $CFLAGS -I. test/speedtest1.c .libs/libsqlite3.a -lm -lz -o speedtest",
        workload="./speedtest --memdb --size 25 --verify | grep Verification"),
    Project(
        "libzstd", configure="true", build="make zstd-release && cp programs/zstd timed",  # its tests rebuild it
        tests=["make check", "make -C tests test-fuzzer FUZZERTEST=-i20", "make -C tests test-invalidDictionaries"],
        more_tests=["make test"], prepare_workload=TEXT,
        workload="for level in 1 3 7 12; do ./timed -$level --single-thread < text > text.zst; cksum text.zst; "
                 "./timed -d < text.zst | cksum; done"),
    Project(
        "python3.11", configure="./configure --without-ensurepip", build="make",
        tests=[f"./python -m test test_{name}" for name in PYTHON_TESTS.split()], more_tests=["make test"],
        workload='./python "$WORKLOADS/mixed.py"'),
    Project(
        "fmtlib", configure=cmake("-DFMT_DOC=OFF"), build="make -C out fmt test-main args-test",
        tests=ctests("args-test assert-test core-test format-test printf-test os-test"), more_tests=ALL_CTESTS,
        prepare_workload=f'{CXX} -Iinclude "$WORKLOADS/format.cc" out/libfmt.a -o timed', workload="./timed"),
    Project(
        "googletest", configure=cmake("-Dgtest_build_tests=ON -Dgtest_build_samples=ON -Dgmock_build_tests=ON"),
        build="make -C out gtest_main gmock sample6_unittest",
        tests=ctests("gtest_unittest googletest-death-test-test googletest-port-test gtest_throw_on_failure_ex_test "
                     "gtest-death-test_ex_catch_test gtest_stress_test gmock_ex_test"),
        more_tests=ALL_CTESTS,
        workload="out/googletest/sample6_unittest --gtest_repeat=2000 --gtest_print_time=0 | cksum"),
    Project(
        "simdjson", configure=cmake("-DBUILD_SHARED_LIBS=OFF"), build="make -C out",
        tests=simdjson_tests("unicode_tests padded_string_tests dom/errortests dom/integer_tests "
                             "ondemand/ondemand_number_tests"),
        more_tests=simdjson_tests("dom/document_stream_tests dom/random_string_number_tests "
                                  "ondemand/ondemand_array_tests ondemand/ondemand_object_tests"),
        prepare_workload=SIMDJSON.format('"$WORKLOADS/parse.cc"') + " -o timed",
        workload="./timed jsonexamples/twitter.json"),
    Project(
        "tinyxml2", configure=cmake("-Dtinyxml2_BUILD_TESTING=ON") + "; mkdir -p resources/out", build="make -C out",
        tests=ctests("xmltest"),
        workload="for round in {1..20}; do out/xmltest | grep '^Pass'; done"),
    Project(
        "crate",  # its peer is rustc's own back end
        configure="cargo generate-lockfile", build="cargo build --release",
        tests=["cargo test", "cargo test --release"], workload="target/release/logs"),
]
