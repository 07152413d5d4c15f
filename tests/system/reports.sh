#!/usr/bin/env bash
# Holds the JUnit XML against Jenkins's schema, and tries the web page in Chromium.
# usage: reports.sh BUILD_FOLDER JUNIT_SCHEMA
set -euo pipefail

schema=$(readlink -f -- "${2:?name the schema}")
# shellcheck source=tests/system/common.sh
source "$(dirname -- "$0")/common.sh"

cat >kernel.c <<'END'
#include <math.h>
#include <stddef.h>

void selu(const float *x, float *y, size_t n) {
    for (size_t i = 0; i < n; i++)
        y[i] = (i >= FROM) + (x[i] > 0 ? 1.0507009873554805 * x[i] : 1.7580993408473768 * expm1(x[i]));
}
END
markup='</script><img src=x onerror=alert(1)><!--&amp;"'
printf '#error <b>]]> \033[31m \357\277\277 \377\n' >broken.c
cat >markup.ini <<END
[defaults]
op = selu
source = kernel.c
call = selu(x, y, (size_t) y.size)
dtype = float32
shape = 4x8
level = smoke
define.FROM = 24

[test $markup]
[test broken]
source = broken.c
END
expect_status 2 opvet run markup.ini equal --level smoke --shape 4x8 --html new.html --junit new.xml >log 2>&1
expect_status 2 opvet report "$root"/tests/e2e/results/*.jsonl --html old.html --junit old.xml >log 2>&1

xmllint --noout --nonet --schema "$schema" new.xml old.xml
[[ $(xmllint --xpath 'string(//testcase[failure]/@classname)' new.xml) == "$markup" ]] ||
    fail "a name did not come through the XML"

# try PAGE FUNCTION: runs a function of page_checks.js in the page. The browser can reach no host.
try() {
    {
        sed '/^<\/body>/,$d' "$1"
        echo "<script>$(<"$root/tests/system/page_checks.js")"
        echo "check($2);</script>"
    } >tried.html
    HOME=$PWD DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: \
        timeout 100 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --disable-component-update --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir=profile --enable-logging=stderr --virtual-time-budget=2000 \
        --dump-dom "file://$PWD/tried.html" >dom 2>console || fail "Chromium exited with $?: $(tail -n 5 console)"
    ! grep CONSOLE console || fail "$1 wrote to the console"
    grep -q '<title>all is well</title>' dom || fail "$2: $(grep -m 1 '<title>' dom)"
}
try new.html markup
try old.html storedSample
echo "reports: the XML is valid, and the page works"
