# shellcheck shell=sh
# Test cases, by --case and in the real frameworks.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

VERDICTS='[.cases[] | "\(.name): \(.verdict)"] | sort | join(", ")'

test_each_has_a_verdict_in_any_order() {
	put 'main(start t_one(a) report t_two(b) t_three(c) t_gone(a))' A/suite.log
	put 'main(t_new(d) t_three(c) t_two(b e) t_one(a) stop)' B/suite.log
	expect 1 cgdiff --case 't_*' --format json A/suite.log B/suite.log
	json "$VERDICTS" '"t_gone: missing, t_new: new, t_one: same, t_three: same, t_two: diverged"'
	json .first.stack '["t_two"]'
	echo 'case t_*' >rules
	expect 1 cgdiff batch --rules rules --format json --junit cases.xml A B
	json '.pairs[0].cases | length' 5
	xpath cases.xml 'concat(count(//testcase), count(//failure), count(//skipped))' 521
}

test_a_new_case_passes_and_a_missing_one_fails() {
	put 'main(t_one(a))' a.log
	put 'main(t_new(b) t_one(a))' b.log
	for option in --all --first -q; do
		expect 0 cgdiff $option --case 't_*' a.log b.log
		expect 1 cgdiff $option --case 't_*' b.log a.log
	done
	expect 0 cgdiff --case 't_*' a.log b.log
	has out t_new
}

test_a_rule_may_name_the_caller() {
	put 'main(start run(one(a)) run(two(b)))' a.log
	put 'main(run(one(a)) run(two(c)))' b.log
	expect 1 cgdiff --case 'run -> *' --format json a.log b.log
	json "$VERDICTS" '"one: same, two: diverged"'
}

test_unity() {
	put 'main(UnityDefaultTestRun(setUp one(a) UnityConcludeTest(UnityPrint))
		UnityDefaultTestRun(setUp two(b) tearDown))' a.log
	put 'main(UnityDefaultTestRun(setUp one(a) UnityConcludeTest(UnityPrint UnityPrint))
		UnityDefaultTestRun(setUp two(b) tearDown(c)))' b.log
	expect 1 cgdiff --format json a.log b.log
	json "$VERDICTS" '"one: same, two: diverged"'
}

test_a_rule_that_finds_no_case_is_no_pass() {
	put 'main(a)' a.log
	put 'main(b)' b.log
	expect 2 cgdiff --case 't_*' a.log b.log
}

test_failures_are_grouped_across_tests() {
	put 'main(t_cart(save(open)) t_idle)' A/one.log
	put 'main(t_cart(save(open sync)) t_idle)' B/one.log
	put 'main(t_user(login save(open)))' A/two.log
	put 'main(t_user(login save(open sync)))' B/two.log
	expect 1 cgdiff batch --case 't_*' --format json A B
	json '.groups | map([.place, .pairs])' '[["save",["one","two"]]]'
}

# The price of seven items takes another path if LIMIT is below 7.
PRICE='int rounded(int x) { return x; }
int price(int x) { return x > atoi(getenv("LIMIT")) ? rounded(x) : x; }'

# tells_cases VERDICTS [ARG]...: of ./t under two limits. The arguments select fewer cases for A.
tells_cases() {
	wanted=$1
	shift
	expect 0 env LIMIT=9 cgdiff check --update --name t baselines -- ./t "$@"
	expect 1 env LIMIT=5 cgdiff check --name t baselines -- ./t
	has err 'B calls'
	expect 1 cgdiff --format json baselines/t.cgd baselines.new/t.cgd
	json "$VERDICTS" "\"$wanted\""
}

need_header() {
	need_tracer
	need g++
	echo "#include <$1>" | g++ -M -x c++ - >/dev/null 2>&1 || skip "$1 is not installed"
}

test_googletest() {
	need_header gtest/gtest.h
	g++ -g -x c++ - -o t -lgtest -lgtest_main -pthread <<-EOF
		#include <gtest/gtest.h>
		$PRICE
		TEST(Cart, Added) { puts("added"); EXPECT_EQ(price(1), 1); }
		TEST(Cart, Empty) { puts("empty"); EXPECT_EQ(price(0), 0); }
		TEST(Cart, Seven) { EXPECT_EQ(price(7), 7); }
		TEST(Cart, Prints) { printf("limit %s\n", getenv("LIMIT")); }
	EOF
	tells_cases 'Cart.Added: new, Cart.Empty: same, Cart.Prints: diverged, Cart.Seven: diverged' \
		--gtest_filter=-Cart.Added
	expect 0 env LIMIT=9 cgdiff check --name t baselines -- ./t --gtest_shuffle --gtest_random_seed=3
	has err '1 new test case of t has no baseline yet'
	expect 1 cgdiff --no-cases baselines/t.cgd baselines.new/t.cgd
}

# titled_cases HEADER MACRO ARG [LIBRARIES]: Catch2 and doctest have one syntax.
titled_cases() {
	need_header "$1"
	cat >t.cc <<-EOF
		#define $2
		#include <$1>
		#include <cstdlib>
		$PRICE
		TEST_CASE("added") { CHECK(price(1) == 1); }
		TEST_CASE("an empty cart (really)") { CHECK(price(0) == 0); }
		TEST_CASE("seven items") { CHECK(price(7) == 7); }
	EOF
	# shellcheck disable=SC2086
	g++ -g1 t.cc -o t ${4:-}
	tells_cases 'added: new, an empty cart (really): same, seven items: diverged' "$3"
}

test_catch2() {
	if pkg-config --atleast-version=3 catch2; then
		titled_cases catch2/catch_test_macros.hpp UNUSED exclude:added '-lCatch2Main -lCatch2'
	else
		titled_cases catch2/catch.hpp CATCH_CONFIG_MAIN exclude:added
	fi
}

test_doctest() {
	titled_cases doctest/doctest.h DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN -tce=added
}

test_cmocka() {
	need_tracer
	"$CC" -g -x c - -o t -include stdarg.h -include stdlib.h -include setjmp.h -lcmocka <<-EOF
		#include <cmocka.h>
		$PRICE
		static void empty(void **state) { assert_int_equal(price(0), 0); }
		static void seven(void **state) { assert_int_equal(price(7), 7); }
		int main(void) {
			const struct CMUnitTest tests[] = { cmocka_unit_test(empty), cmocka_unit_test(seven) };
			return cmocka_run_group_tests(tests, 0, 0);
		}
	EOF
	tells_cases 'empty: same, seven: diverged'
}
