# Sums up one step of `check` from the JSON lines of its `runs` of opvet, and exits 1 if it failed.
# For the zoo, faults.txt comes first.
BEGIN { AIM = 85 }

# A quote inside a string has a backslash before it, so no message can pass for a key.
function field(key,    rest) {
    if (!match($0, "[{,]\"" key "\":")) return ""
    rest = substr($0, RSTART + RLENGTH)
    match(rest, /^("[^"]*"|[^,}]*)/)
    rest = substr(rest, 1, RLENGTH)
    gsub(/"/, "", rest)
    return rest
}

function complain(text) {
    print "BAD   " text
    bad++
}

function show_time(    share, remark) {
    share = 100 * field("gb_per_s") / field("roofline_gb_per_s")
    remark = share < AIM ? "  under the aim" : ""
    if (!timed++) printf "%-24s %-9s %9s %9s %9s %6s\n", "kernel", "dtype", "us", "GB/s", "copy", "share"
    printf "%-24s %-9s %9.1f %9.0f %9.0f %5.0f%%%s\n", field("test"), field("dtype"),
        1e6 * field("median_s"), field("gb_per_s"), field("roofline_gb_per_s"), share, remark
    reached += (share >= AIM)
}

function judge_wrong(test, verdict) {
    if (verdict != "fail")
        complain(test ": its verdict is " verdict)
    else if (!index(faults[test] " ", " " found[test] " "))
        complain(test ": its fault is " found[test] ", and faults.txt does not list that")
    else {
        printf "found %-44s %s\n", test, found[test]
        caught++
    }
}

/^wrong_/ { faults[$1] = $0 }
!/^[{]/ { next }
field("type") == "case" && field("fault") != "" { found[field("test")] = field("fault") }
field("type") == "case" && field("roofline_gb_per_s") + 0 > 0 { show_time() }
field("type") == "end" { ended++ }

field("type") == "test" {
    cases += field("cases")
    if (field("test") ~ /^wrong_/)
        judge_wrong(field("test"), field("verdict"))
    else if (field("verdict") == "pass")
        passed++
    else if (field("verdict") != "skip" || step == "zoo")
        complain(field("test") " " field("dtype") ": " field("verdict") " " found[field("test")])
}

END {
    if (ended != runs) complain("opvet did not come to its end")
    if (!passed || (step == "zoo" && !caught) || (step == "bandwidth" && !timed))
        complain("there was nothing to judge")
    printf "%d right kernels passed", passed
    if (step == "zoo") printf ", %d wrong ones were caught", caught
    printf " (%d cases)\n", cases
    if (timed) printf "%d of %d reach %d%% of the copy bandwidth\n", reached, timed, AIM
    exit (bad > 0)
}
