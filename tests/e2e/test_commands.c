/* The commands that run no kernel, and the plainest run. */
#include "base/memory.h"
#include "support/program.h"

TEST(a_run_writes_a_first_line_its_cases_and_a_last_line) {
    outcome ran = RUN("selu --shape 16 --dtype float32 --level smoke --seed 7");
    assert_status(ran, 0);
    assert_field(json_array_get(ran.lines, 0), "seed", "7");
    assert_int_equal(count_lines(ran, "type=case"), 1);
    assert_field(last_line(ran, "op=selu device=cpu dtype=float32 shapes=[[16]]"), "status",
                 "pass");
    assert_field(last_line(ran, ""), "complete", "true");
}

TEST(the_commands_explain_themselves) {
    outcome ran = shell("opvet run --help");
    assert_status(ran, 0);
    assert_contains(ran.out, "opvet ref OP");
    assert_contains(ran.out, "--build-only");
    assert_contains(ran.out, "--attr NAME=LIST");
    assert_status(shell("opvet --version | grep -Ex 'opvet [0-9]+[.][0-9]+[.][0-9]+'"), 0);
    assert_refused(shell("opvet"), "usage:");
    assert_refused(shell("opvet rnu"), "did you mean 'run'");
    assert_refused(shell("opvet list ops selu"), "usage: opvet list");
    assert_refused(shell("opvet describe"), "usage: opvet describe");
    assert_refused(shell("opvet describe sleu"), "did you mean 'selu'");
    assert_status(shell("opvet list devices | grep '^cpu '"), 0);
}

TEST(each_listed_operator_is_described_with_a_test_to_paste) {
    outcome ran = shell("for op in $(opvet list ops | cut -d ' ' -f 1); do"
                        "  opvet describe $op | sed -n '/^.test /,$p'; done | tee a.ini");
    assert_contains(ran.out, "[test my_acos_grad]");
    assert_contains(ran.out, "[test my_selu]");
    assert_status(RUN("a.ini --build-only"), 0);

    ran = shell("opvet describe mean_square");
    static const char *const facts[] = {"normal(1, 0.1)", "keepdims (default false)", "bfloat16",
                                        "(4 u + n v) y"};
    for (size_t i = 0; i < COUNT_OF(facts); i++) assert_contains(ran.out, facts[i]);
    scratch_write("my_mean_square.c",
                  "void my_mean_square(float *x, float *y, long rows, long cols) {\n"
                  "  for (; rows--; y++) { double sum = 0;\n"
                  "    for (long i = 0; i < cols; i++, x++) sum += (double)*x * *x;\n    *y = sum "
                  "/ cols; } }\n");
    assert_status(shell("opvet describe mean_square | sed -n '/^.test /,$ {s/^; \\([a-z]* "
                        "=\\)/\\1/; p}' >a.ini"),
                  0);
    ran = RUN("a.ini --level smoke");
    assert_status(ran, 0);
    last_line(ran, "variant=call status=pass");
}

TEST(ref_agrees_with_numpy_in_either_order) {
    skip_without(PYTHON " -c 'import numpy'");
    scratch_write(
        "check.py",
        "import subprocess, numpy as np\n"
        "def ref(op, *flags, **inputs):\n"
        "    for name, value in inputs.items():\n"
        "        np.save(name, value)\n"
        "        flags += ('--input', f'{name}={name}.npy')\n"
        "    subprocess.run(['opvet', 'ref', op, '--output', 'y=y.npy', *flags], check=True)\n"
        "    return np.load('y.npy')\n"
        "def agree(got, right, limit=0):\n"
        "    assert got.shape == right.shape and got.dtype == right.dtype\n"
        "    assert np.allclose(got, right, limit, 0), (got, right)\n"
        "data = np.random.default_rng(1).normal(size=(3, 4, 5))\n"
        "for x in data, data.T, data.astype('>f8'):\n"
        "    agree(ref('mean_square', '--attr', 'axis=[0,-1]', x=x), (x * x).mean((0, -1)), "
        "1e-14)\n"
        "    agree(ref('discontinous_mov', x=x), np.stack([x[::2]] * 2).astype(float))\n"
        "x = data.astype('f2')\n"
        "wide = x.astype(float)\n"
        "y = np.where(x > 0, 1.0507009873554805 * wide, 1.7580993408473768 * np.expm1(wide))\n"
        "agree(ref('selu', x=x), y.astype('f2'))\n"
        "agree(ref('mean_square', x=data), np.array((data * data).mean()), 1e-14)\n"
        "a, b = data.astype('i4'), np.arange(-2, 3, dtype='i4')\n"
        "agree(ref('equal', a=a, b=b), a == b)\n");
    assert_status(shell(PYTHON " check.py"), 0);

    outcome ran = RUN("selu --input x=x.npy --level smoke");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case"), 1);
    last_line(ran, "dtype=float64 shapes=[[3,4,5]]");

    assert_refused(shell("opvet ref equal --input a=a.npy --output y=z.npy"), "needs --input b=");
    assert_refused(shell("opvet ref selu --input x=x.npy --output y=x.npy"), "would be lost");
    assert_refused(shell("opvet ref selu --input x=x.npy --output y=/dev/full"), "No space left");
    assert_refused(shell("opvet ref mean_square --input x=x.npy --attr axis=3 --output y=z.npy"),
                   "axis 3");
    assert_refused(
        shell("head -c 200 x.npy >cut.npy; opvet ref selu --input x=cut.npy --output y=z.npy"),
        "cut.npy");
    assert_int_not_equal(access("z.npy", F_OK), 0);
}

TEST(an_installed_copy_uses_its_own_files_from_any_directory) {
    assert_status(shell("'%s' --install \"$BUILD_DIR\" --prefix first && mv first moved && ln -s "
                        "moved/bin/opvet link",
                        CMAKE_COMMAND),
                  0);
    outcome ran = shell(
        "top=$PWD; cd / && \"$top/link\" run \"$top/moved/share/opvet/akg.ini\" --exclude '*-off'");
    assert_status(ran, 0);
    assert_contains(ran.out, "discontinous_mov float16 on cpu");
    scratch_write("moved/share/opvet/default.ini", "[defaults]\nulp = 0\n");
    ran = shell("./link run selu --shape 9 --json results.jsonl");
    assert_contains(field(last_line(ran, "fault=mismatch"), "replay"), "moved/bin/opvet");
    assert_replays(last_line(ran, "fault=mismatch"));
    assert_refused(shell("rm moved/lib/opvet/plugins/selu.so && ./link run selu"),
                   "unknown operator");
}

TEST(the_examples_pass) {
    outcome ran = RUN("\"$SOURCE_DIR\"/conf/examples/selu.ini "
                      "\"$SOURCE_DIR\"/conf/examples/mean_square.ini");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_run_writes_a_first_line_its_cases_and_a_last_line),
        program_test(the_commands_explain_themselves),
        program_test(each_listed_operator_is_described_with_a_test_to_paste),
        program_test(ref_agrees_with_numpy_in_either_order),
        program_test(an_installed_copy_uses_its_own_files_from_any_directory),
        program_test(the_examples_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
