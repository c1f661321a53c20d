package core

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core/internal/tools/need"
)

func pasteRequest(text string, choices ...string) Request {
	return Request{Choices: choicesOf(choices...), Inputs: []Input{{"paste", []byte(text)}}}
}

func migrateScript(t *testing.T, script string) *Result {
	t.Helper()
	return mustMigrate(t, pasteRequest(script, "from=1.33", "kubernetes=1.33"))
}

// runScript has a real shell write a script's files, each at ./PATH, and returns the node that they make.
func runScript(t *testing.T, script string) Request {
	t.Helper()
	dir := t.TempDir()
	shell := exec.CommandContext(t.Context(), need.Program(t, "sh", "install a POSIX shell"), "-euc",
		"mkdir -p etc/default etc/systemd/system var/lib/kubelet\n"+script)
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "AZ=eu-1", "DOMAIN=corp.example", "N=70"}
	if out, err := shell.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s\n%s", err, out, script)
	}
	return Request{Choices: choicesOf("kubernetes=1.33"), Root: os.DirFS(dir)}
}

func mustExplain(t *testing.T, request Request) *Result {
	t.Helper()
	result, err := Explain(request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// randomScript writes a config file and flags, in any quoting, with values that are special to the shell, systemd or YAML.
func randomScript(random *rand.Rand, expansions bool) string {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	escape := strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`")
	expand := strings.NewReplacer("@AZ", pick("$AZ", "${AZ}", "$(echo \"a\" | tr a ')' | tr ')' b)", "`echo c`"), "@N", pick("$N", "$((N + 1))"))
	write := func(path, text string) string {
		if random.IntN(3) == 0 {
			word := pick("'EOF'", `"EOF"`, `\EOF`, `E"O"F`)
			return fmt.Sprintf("cat > ./%s <<%s\n%sEOF\n", path, word, strings.NewReplacer("@AZ", "z", "@N", "60", "@BREAK", "").Replace(text))
		}
		if text = escape.Replace(text); expansions {
			text = expand.Replace(text)
		}
		text = strings.NewReplacer("@AZ", "z", "@N", "60", "@BREAK", pick("", "\\\n  ")).Replace(text)
		if random.IntN(3) == 0 {
			return fmt.Sprintf("cat <<-EOF >./%s\n\t%sEOF\n", path, strings.ReplaceAll(text, "\n", "\n\t"))
		}
		return fmt.Sprintf("cat > ./%s << EOF\n%sEOF\n", path, text)
	}
	script := write("var/lib/kubelet/config.yaml", kubeletHeader+"# It costs $5.\n"+
		pick("", "maxPods: @N\n", "clusterDomain: a$b\n", "providerID: \"@AZ\"\n", "kubeReserved:\n  cpu: \"@N\"\n"))
	id := pick("a$(id)b", "a`id`", "$HOME", "${AZ}", "a$", "aws:///@AZ/i-1", "a#b", "plain")
	flags := "--provider-id=" + id + " @BREAK--max-pods=" + pick("20", "@N") + " @BREAK--kube-reserved=memory=1Gi @BREAK--pod-max-pids=100"
	const unit, command = "etc/systemd/system/kubelet.service", "ExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml "
	const fromFile = "[Service]\nEnvironmentFile=/etc/default/kubelet\n" + command + "$KUBELET_EXTRA_ARGS\n"
	plainFlags := strings.NewReplacer("@AZ", "z", "@N", "60", "@BREAK", "").Replace(flags)
	switch random.IntN(5) {
	case 0:
		return script + write(unit, "[Service]\n"+command+strings.ReplaceAll(flags, "$", "$$")+"\n")
	case 1:
		return script + write(unit, "[Service]\nEnvironment=\"KUBELET_ARGS="+flags+"\"\n"+command+"$KUBELET_ARGS\n")
	case 2:
		return script + write(unit, fromFile) + `echo "KUBELET_EXTRA_ARGS=\"` + escape.Replace(plainFlags) + `\"" > "./etc/default/kubelet"` + "\n"
	case 3:
		return script + write(unit, fromFile) + "echo 'KUBELET_EXTRA_ARGS=" + plainFlags + "' > ./etc/default/kubelet\n"
	}
	quote := pick(`"`, "'", "")
	return script + write(unit, fromFile) + write("etc/default/kubelet", "KUBELET_EXTRA_ARGS="+quote+flags+quote+"\n")
}

func TestScriptsAreReadAndEditedAsTheShellWritesThem(t *testing.T) {
	random, moved := rand.New(rand.NewPCG(12, 1)), 0
	for i := range 160 {
		expansions := i%2 == 0
		script := randomScript(random, expansions)
		before, read := mustExplain(t, runScript(t, script)), mustExplain(t, pasteRequest(script, "kubernetes=1.33"))
		if diff := cmp.Diff(before.Effective, read.Effective); diff != "" && !expansions {
			t.Fatalf("(-the shell's +kgen's):\n%s\n%s", diff, script)
		}
		if want, got := placesOf(before.Findings, Error), placesOf(read.Findings, Error); len(got) > len(want) {
			t.Fatalf("the written files have the errors %v, and the script:%s\n%s", want, listFindings(read.Findings), script)
		}
		result := migrateScript(t, script)
		moved += len(result.Changes)
		after := mustExplain(t, runScript(t, result.Files[0].Content))
		if diff := cmp.Diff(before.Effective, after.Effective); diff != "" {
			t.Fatalf("(-before +after):\n%s\n%s\n%s", diff, script, result.Diff)
		}
		if printed, _ := result.JSON(); strings.Contains(string(printed), "⦃") {
			t.Fatalf("a stand-in shows in %s", printed)
		}
	}
	if moved < 400 {
		t.Errorf("only %d flags moved", moved)
	}
}

func TestAnEscapedDollarIsAPlainOne(t *testing.T) {
	const script = `#!/bin/sh
set -eu
cat <<EOF | sudo tee /etc/systemd/system/kubelet.service
[Service]
Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf"
ExecStart=/opt/bin/kubelet \$KUBELET_CONFIG_ARGS
EOF
`
	if errors := placesOf(mustCheck(t, pasteRequest(script, "kubernetes=1.34")).Findings, Error); errors != nil {
		t.Errorf("the errors are %v", errors)
	}
	broken := strings.Replace(script, `_ARGS`+"\n", "_ARGS \\\n  --node-ip=$(ip r | cut -d' ' -f3) --root-dir=\\$\\$a --bogus\n", 1)
	findings := mustCheck(t, pasteRequest(broken, "kubernetes=1.34")).Findings
	if f := findings[0]; len(placesOf(findings, Error)) != 1 || f.Line != 7 || f.Source[f.Column-1:] != "--bogus" {
		t.Errorf("the column is %d in:%s", f.Column, listFindings(findings))
	}
}

func TestMigrateKeepsWhatAScriptsValuesMean(t *testing.T) {
	const variables = "cat > ./var/lib/kubelet/config.yaml <<'EOF'\n" + kubeletHeader + "EOF\ncat > ./etc/default/kubelet <<EOF\n" +
		"KUBELET_EXTRA_ARGS=\"--provider-id=aws:///$AZ/$N --cluster-domain=${DOMAIN}\"\nEOF\n"
	if result := migrateScript(t, variables); result.Diff != "" || !strings.Contains(guideOf(result), "stays a flag") {
		t.Errorf("%s\n%s", result.Diff, guideOf(result))
	}

	const literal = "cat > ./var/lib/kubelet/config.yaml <<EOF\n" + kubeletHeader + "clusterDomain: $DOMAIN\nmaxPods: $N\nEOF\n" +
		"cat > ./etc/default/kubelet <<'EOF'\nKUBELET_EXTRA_ARGS='--provider-id=a$(id)b --max-pods=20 --pod-max-pids=100'\nEOF\n"
	result := migrateScript(t, literal)
	edited := result.Files[0].Content
	if !strings.Contains(edited, "maxPods: $N\n") || !strings.Contains(edited, "ARGS='--max-pods=20'") ||
		!strings.Contains(guideOf(result), "The script fills in maxPods") {
		t.Errorf("%s\n%s", edited, guideOf(result))
	}
	if got := mustExplain(t, runScript(t, edited)).Effective; got["providerID"] != "a$(id)b" {
		t.Errorf("providerID is %q", got["providerID"])
	}
}

func TestAnEditKeepsAScriptsLineBreaks(t *testing.T) {
	script := func(fields, flags string) string {
		return "cat > /var/lib/kubelet/config.yaml <<EOF\n" + kubeletHeader + fields + "EOF\n" +
			"cat > /etc/systemd/system/kubelet.service <<EOF\n" +
			"[Service]\nExecStart=/usr/bin/kubelet \\\n  --config=/var/lib/kubelet/config.yaml \\\n" + flags + "  --node-ip=${IP}\nEOF\n"
	}
	if got := migrateScript(t, script("", "  --max-pods=20 \\\n")).Files[0].Content; got != script("maxPods: 20\n", "") {
		t.Errorf("got:\n%s", got)
	}
}
