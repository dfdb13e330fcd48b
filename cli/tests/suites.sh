# shellcheck shell=sh
# What the tests of batches and of their reports share.

# put TREE FILE...: writes a log of these calls to each file.
put() {
	put_tree=$1
	shift
	for put_path; do
		mkdir -p "$(dirname "$put_path")"
		tree_log "$put_tree" >"$put_path"
	done
}

# Folders A and B with every verdict. Three tests reach one change, each in its own way.
mixed_suite() {
	put 'main(cart(save(open close)))' A/cart.log
	put 'main(cart(save(open sync close)))' B/cart.log
	put 'main(login user(save(open close)))' A/user.log
	put 'main(login user(save(open sync close)))' B/user.log
	put 'main(save(open) send(write) stop)' A/net/sync.log
	put 'main(save(open sync) send(write retry) stop)' B/net/sync.log
	put 'main(cold run)' A/boot.log
	put 'main(warm run)' B/boot.log
	put 'main(wait)' A/idle.log B/idle.log A/gone.log B/new.log A/bad.log
	echo 'Segmentation fault' >B/bad.log
}

# xpath FILE EXPRESSION VALUE
xpath() {
	need xmllint
	equal "$(xmllint --xpath "$2" "$1")" "$3"
}
