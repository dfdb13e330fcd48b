# shellcheck shell=sh
# Frames that a decoder skips, and outputs that are descriptors.

test_any_skippable_frame_may_come_first() {
	need zstd
	tree_log 'main(f)' >a.log
	for first in P Q R S T U V W X Y Z '[' "\\" ']' '^' _; do
		printf '%s*M\30\4\0\0\0abcd' "$first" >frame
		zstd -qc a.log | cat frame frame - >a.zst
		expect 0 cgdiff a.log a.zst
	done
	printf '\4"M\30d@\247' | cat frame - >a.lz4
	expect 2 cgdiff a.log a.lz4
	has err 'a.lz4 is lz4 data'
	head -c 10 frame >cut.zst
	expect 2 cgdiff a.log cut.zst
	has err 'its zstd data stops short'
}

test_output_to_a_descriptor_appends() {
	tree_log 'main(f)' >a.log
	mkdir links
	ln -s /dev/stdout links/absolute
	ln -s absolute links/relative
	ln -s /dev/fd descriptors
	cgdiff a.log a.log >report
	for path in /dev/stdout /dev/stderr /dev/fd/3 /proc/self/fd/3 /proc/thread-self/fd/1 \
		links/relative descriptors/3; do
		echo earlier >job.txt
		cgdiff -o $path a.log a.log >>job.txt 2>&1 3>&1
		equal "$(cat job.txt)" "$(echo earlier | cat - report)"
		{ echo earlier && cgdiff -o $path a.log a.log && echo later; } >job.txt 2>&1 3>&1
		equal "$(cat job.txt)" "$(echo earlier && cat report && echo later)"
	done
	echo earlier >job.txt
	exec 4>>job.txt
	cgdiff -o /proc/$$/fd/4 a.log a.log
	equal "$(cat job.txt)" "$(echo earlier | cat - report)"
}

test_output_to_a_descriptor_that_cannot_be_written() {
	tree_log 'main(f)' >a.log
	echo precious >input
	expect 2 cgdiff -o /dev/stdin a.log a.log <input
	equal "$(cat input)" precious
	expect 2 cgdiff pack -o /dev/fd/99 a.log
	has err 'cannot write /dev/fd/99'
}

test_utf16_in_pieces_and_with_half_a_pair() {
	tree_log 'main(f g)' >a.log
	{
		sed '/> f(/q' a.log | iconv -t UTF-16
		echo 'x' | iconv -t UTF-16 | { printf '\0\330' && cat; }
		sed '1,/> f(/d' a.log | iconv -t UTF-16
	} >b.log
	expect 0 cgdiff a.log b.log
}
