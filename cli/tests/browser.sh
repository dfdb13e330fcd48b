# shellcheck shell=sh
# Drives Chromium through its DevTools protocol, over a pair of pipes.

start_browser() {
	need chromium jq stdbuf
	mkfifo to_browser from_browser replies
	set -- --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
		--disable-component-update --disable-sync --remote-debugging-pipe \
		--user-data-dir="$PWD/profile" --window-size=1000,700
	[ "$(id -u)" -ne 0 ] || set -- "$@" --no-sandbox
	HOME=$PWD chromium "$@" about:blank 3<to_browser 4>from_browser >browser.log 2>&1 &
	stdbuf -o0 tr '\0' '\n' <from_browser >replies &
	exec 7>to_browser 8<replies
	request_id=0 session=''
	request Target.createTarget '{"url": "about:blank"}'
	request Target.attachToTarget "$(jq -c '.result + {flatten: true}' reply)"
	session=", \"sessionId\": $(jq .result.sessionId reply)"
	request Page.enable '{}'
	request Log.enable '{}'
	request Network.enable '{}'
	request Runtime.enable '{}'
}

# The browser ends when its pipe closes.
clean_up() {
	exec 7>&- 8<&-
	wait
}

# await START: reads up to a message that starts so, into the file reply. Others go to events.
await() {
	while IFS= read -r message <&8; do
		case $message in
		"$1"*) printf '%s\n' "$message" >reply && return ;;
		*) printf '%s\n' "$message" >>events ;;
		esac
	done
	fail "the browser went away: $(tail -n 5 browser.log)"
}

# request METHOD PARAMETERS
request() {
	request_id=$((request_id + 1))
	printf '{"id": %d, "method": "%s", "params": %s%s}\0' $request_id "$1" "$2" "$session" >&7
	await "{\"id\":$request_id,"
	! grep -q '^{"id":[0-9]*,"error"' reply || fail "$1: $(cat reply)"
}

# evaluate EXPRESSION: prints its value, as text or compact JSON, to the file value.
evaluate() {
	request Runtime.evaluate \
		"$(jq -nc --arg code "$1" '{expression: $code, returnByValue: true, awaitPromise: true}')"
	jq -rc '.result | .exceptionDetails // .result.value' reply >value
}

# page EXPRESSION VALUE
page() {
	evaluate "$1"
	equal "$(cat value)" "$2"
}

open_url() {
	: >events
	request Page.navigate "{\"url\": \"$1\"}"
	: >value
	until [ "$(cat value)" = true ]; do
		evaluate "document.readyState == 'complete' && location.href.endsWith('/${1##*/}')"
	done
}

# visit FILE[#ID]
visit() {
	open_url "file://$PWD/$1"
}

# press Tab|Enter
press() {
	case $1 in
	Tab) key='"key": "Tab", "windowsVirtualKeyCode": 9' ;;
	Enter) key='"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"' ;;
	esac
	request Input.dispatchKeyEvent "{\"type\": \"keyDown\", $key}"
	request Input.dispatchKeyEvent "{\"type\": \"keyUp\", $key}"
}

# tab_to SELECTOR: presses Tab until such an element has the focus.
tab_to() {
	for _ in $(seq 40); do
		press Tab
		evaluate "document.activeElement.matches('$1')"
		[ "$(cat value)" != true ] || return 0
	done
	fail "Tab never reaches $1"
}

# The page asked for nothing but itself, and nothing in it failed or was blocked.
page_is_self_contained() {
	equal "$(jq -r 'select(.method == "Network.requestWillBeSent") | .params.type' events)" Document
	equal "$(grep -E 'Log.entryAdded|Runtime.exceptionThrown|javascriptDialog' events)" ''
}
