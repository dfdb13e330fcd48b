<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cgdiff" tests="1" failures="1" errors="0">
  <testsuite name="cgdiff" tests="1" failures="1" errors="0">
    <testcase classname="cgdiff" name="build">
      <failure type="replaced" message="B calls error, where A calls emit">A  old/build.cgd   sh build.sh   14 calls in 3 processes
B  new/build.cgd   sh build.sh   21 calls in 4 processes

The runs diverge in the process `cc` after 2 matching calls, in main:
B calls error, where A calls emit.
  A&#39;s process: cc a.c
  B&#39;s process: cc b.c
The timing of processes can make a program differ from itself; `cgdiff run --repeat 3`, or --noise with more runs of A, learns what to leave out.

-   emit
+   error
+     print

3 differences: 1 call only in A, 8 only in B. The runs do not end in step.
      1 x inserted in run (-0 +4 calls)
          B calls complain and run, where A returns
      1 x replaced in main in the process `cc a.c` (-1 +2 calls)
          B calls error, where A calls emit
      1 x process (-0 +2 calls)
          Only B starts the process `rm b.o`, which runs main
Only A calls: emit
Only B calls: complain, error, print, unlink
Largest changes in call counts:
          3 -&#62; 4           fork
          3 -&#62; 4           main
          3 -&#62; 4           run
          2 -&#62; 3           wait
</failure>
    </testcase>
  </testsuite>
</testsuites>
