<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cgdiff" tests="9" failures="6" errors="2">
  <testsuite name="cgdiff" tests="9" failures="6" errors="2">
    <testcase classname="cgdiff" name="bad">
      <error type="error" message="B/bad.log is not a callgrind log, a dump or a profile; record a log with: valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log PROGRAM">B/bad.log is not a callgrind log, a dump or a profile; record a log with: valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log PROGRAM</error>
    </testcase>
    <testcase classname="cgdiff" name="boot">
      <failure type="replaced" message="B calls warm, where A calls cold">A  A/boot.log   ./demo   3 calls
B  B/boot.log   ./demo   3 calls

The runs diverge after 1 matching call, in main:
B calls warm, where A calls cold.

   line A  line B
        3       3   main
-       4             cold
+               4     warm
        5       5     run

1 difference: 1 call only in A, 1 only in B. The runs end in step.
Only A calls: cold
Only B calls: warm
</failure>
    </testcase>
    <testcase classname="cgdiff" name="cart">
      <failure type="inserted" message="B calls sync, where A goes on to close">A  A/cart.log   ./demo   5 calls
B  B/cart.log   ./demo   6 calls

The runs diverge after 4 matching calls, in save:
  main &#62; cart &#62; save
B calls sync, where A goes on to close.

   line A  line B
        3       3   main
        4       4     cart
        5       5       save
        6       6         open
+               7         sync
        7       8         close

1 difference: 0 calls only in A, 1 only in B. The runs end in step.
Only B calls: sync
One of 3 pairs that first diverge here (group 1).
</failure>
    </testcase>
    <testcase classname="cgdiff" name="gone">
      <failure type="missing" message="only in A: A/gone.log">only in A: A/gone.log</failure>
    </testcase>
    <testcase classname="cgdiff" name="idle"/>
    <testcase classname="cgdiff" name="net/sync">
      <failure type="inserted" message="B calls sync, where A returns">A  A/net/sync.log   ./demo   6 calls
B  B/net/sync.log   ./demo   8 calls

The runs diverge after 3 matching calls, in save:
  main &#62; save
B calls sync, where A returns.

   line A  line B
        3       3   main
        4       4     save
        5       5       open
+               6       sync
        6       7     send
        7       8       write

2 differences: 0 calls only in A, 2 only in B. The runs end in step.
      1 x inserted in save (-0 +1 calls; at line 6 of A)
          B calls sync, where A returns
      1 x inserted in send (-0 +1 calls; at line 8 of A)
          B calls retry, where A returns
Only B calls: retry, sync
One of 3 pairs that first diverge here (group 1).
</failure>
    </testcase>
    <testcase classname="cgdiff" name="new">
      <failure type="missing" message="only in B: B/new.log">only in B: B/new.log</failure>
    </testcase>
    <testcase classname="cgdiff" name="server">
      <error type="unknown" message="No verdict: no difference was seen, but both traces are cut off">A  A/server.log   ./demo   2 calls, cut off
B  B/server.log   ./demo   2 calls, cut off

No verdict: no difference was seen, but both traces are cut off.
  A/server.log is cut off: the run was killed, or the file is incomplete.
  B/server.log is cut off: the run was killed, or the file is incomplete.
To judge by what the traces hold, add --accept cut-off.
</error>
      <system-err>A/server.log is cut off: the run was killed, or the file is incomplete
B/server.log is cut off: the run was killed, or the file is incomplete
</system-err>
    </testcase>
    <testcase classname="cgdiff" name="user">
      <failure type="inserted" message="B calls sync, where A goes on to close">A  A/user.log   ./demo   6 calls
B  B/user.log   ./demo   7 calls

The runs diverge after 5 matching calls, in save:
  main &#62; user &#62; save
B calls sync, where A goes on to close.

   line A  line B
        3       3   main
        4       4     login
        5       5     user
        6       6       save
        7       7         open
+               8         sync
        8       9         close

1 difference: 0 calls only in A, 1 only in B. The runs end in step.
Only B calls: sync
One of 3 pairs that first diverge here (group 1).
</failure>
    </testcase>
  </testsuite>
</testsuites>
