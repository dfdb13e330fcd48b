# shellcheck shell=sh
# Which functions count as changed between two builds, by their instructions and constants.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

prepare_decoding() {
	need valgrind
	need_feature capstone
	need_x86_64
}

# compare_builds SOURCE OLD_FLAG NEW_FLAG [FLAG]...: leaves the report in out.
compare_builds() {
	file=$1 old_flag=$2 new_flag=$3
	shift 3
	mkdir -p old new
	"$CC" "$old_flag" "$@" "$file" -o old/t
	"$CC" "$new_flag" "$@" "$file" -o new/t
	callgrind a.log -v old/t
	callgrind b.log -v new/t
	expect 0 cgdiff --format json a.log b.log
}

# changed FUNCTION: it alone has changed, or none for null.
changed() {
	json '.firsts | [has("code"), .code.function, .code.others // []]' "[true,$1,[]]"
}

test_a_constant_of_any_type() {
	prepare_decoding
	cat >t.c <<-'C'
		TYPE values[64];
		__attribute__((noinline)) void shift(void) { for (int i = 0; i < 64; i++) values[i] += 1.3; }
		__attribute__((noinline)) void scale(void) { for (int i = 0; i < 64; i++) values[i] *= (TYPE)BY; }
		int main(void) { shift(); scale(); }
	C
	compare_builds t.c -DBY=1.1L -DBY=1.2L '-DTYPE=long double'
	changed '"scale"'
	grep -qw avx2 /proc/cpuinfo || skip 'no AVX2'
	for type in float double; do
		compare_builds t.c -DBY=1.1 -DBY=1.2 -DTYPE=$type -O3 -mavx2
		changed '"scale"'
	done
}

# Writes t.S, whose function `reader` holds the instruction on standard input but jumps over it, as
# Valgrind cannot run AVX-512. BYTE is the one that is set among its constants.
write_reader() {
	cat >t.S <<-ASM
		.text
		.globl main
		.type main, @function
		main: call reader; xor %eax, %eax; ret
		.size main, . - main
		.type reader, @function
		reader: jmp 1f; $(cat); 1: ret
		.size reader, . - reader
		.section .rodata
		.balign 64
		.Lconstant: .fill BYTE; .byte 1; .fill 99 - BYTE
		.section .note.GNU-stack, "", @progbits
	ASM
}

test_the_bytes_that_are_read_count_and_no_others() {
	prepare_decoding
	while read -r size instruction; do
		echo "$instruction" | sed 's/@/.Lconstant(%rip)/' | write_reader
		compare_builds t.S -DBYTE=99 -DBYTE=$((size - 1))
		changed '"reader"'
		compare_builds t.S -DBYTE=99 "-DBYTE=$size"
		changed null
	done <<-'ROWS'
		2 cmpw $7, @
		10 fldt @
		8 comisd @, %xmm0
		32 vmulpd @, %ymm0, %ymm0
		4 vmulss @, %xmm20, %xmm0
		8 vmulpd @{1to8}, %zmm0, %zmm0
		64 vmulpd @, %zmm0, %zmm0
	ROWS
}

test_an_unknown_instruction_is_not_taken_for_the_same() {
	prepare_decoding
	echo '.byte 0x06; fldt .Lconstant(%rip)' | write_reader
	compare_builds t.S -DBYTE=1 -DBYTE=2
	json .firsts.code null
	has out 'the machine code of 1 function'
}

test_a_rounding_mode_makes_no_false_change() {
	prepare_decoding
	echo 'vsubpd {rn-sae}, %zmm2, %zmm4, %zmm0; vmovups .Lconstant + BYTE(%rip), %zmm2' | write_reader
	compare_builds t.S -DBYTE=1 -DBYTE=2
	json .firsts.code null
}

test_a_tail_call_may_be_short_or_long() {
	prepare_decoding
	cat >t.c <<-'C'
		volatile int sink;
		__attribute__((noinline)) static void callee(void) { sink++; }
		__attribute__((used)) static void between(void) { __asm__(GAP); }
		__attribute__((noinline)) void caller(void) { sink = 2; callee(); }
		int main(void) { caller(); }
	C
	compare_builds t.c '-DGAP=""' '-DGAP=".fill 200"' -O2 -fno-toplevel-reorder
	changed null
	lacks out 'the machine code of'
}
