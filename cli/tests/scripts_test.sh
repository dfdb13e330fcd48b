# shellcheck shell=sh
# A script's own functions, through the names that its interpreter gives them.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# Prints a Python that has -X perf. In CI, ./dev installs one if it can.
find_python() {
	for python in "$SOURCE/build/conda/bin/python3" python3 python3.14 python3.13 python3.12; do
		"$python" -c 'import sys, sysconfig
assert sysconfig.get_config_var("PY_HAVE_PERF_TRAMPOLINE")
print(sys.executable)' 2>/dev/null && return
	done
}

test_python_recipe_names_the_function() {
	need valgrind
	# Debian 12 has none, so this is the one thing that CI may lack.
	found=$(find_python) || CI='' skip 'there is no Python 3.12 or later with -X perf'
	mkdir bin
	ln -s "$found" bin/python3
	PATH=$PWD/bin:$PATH
	cp "$TESTDATA/programs/shop.py" .
	sed -n '/^cgdiff run \\-\\-only/,/^\.EE/p' "$SOURCE/man/cgdiff-run.1" |
		sed '$d; s/\\-/-/g; s/\\(aq/'\''/g; s/\\e/\\/g' >recipe
	expect 1 sh recipe
	has out 'in the 41st call of handle:'
	has out 'B calls refund, where A calls ok.'
	printf '#!/bin/sh\nexec python3 -S -X perf shop.py "$@"\n' >wrapper
	chmod +x wrapper
	has_tracer || return 0 # Callgrind's log ends at an exec.
	expect 1 cgdiff run -q --only 'py::*shop.py' './wrapper 0' './wrapper 41'
	expect 0 cgdiff run --first --only 'py::*shop.py' './wrapper 0' './wrapper 0000'
}
