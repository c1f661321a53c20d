package core

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	psLine       = "$ ps -ef | grep kubelet\nroot 812 1 2 Jan01 ? 01:02:03 /usr/bin/kubelet "
	pastedConfig = "$ cat /var/lib/kubelet/config.yaml\n" + kubeletHeader + "maxPods: 100\nauthorization: {mode: Webhook}\n"
	configFlag   = "--config=/var/lib/kubelet/config.yaml "
)

func hasRule(findings []Finding, rule string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == rule })
}

func TestACommandLineWithoutConfigReadsNoFile(t *testing.T) {
	text := psLine + "--kubeconfig=/etc/kubernetes/kubelet.conf --pod-max-pids=5\n" + pastedConfig + "bogus: 1\n"
	result := mustExplain(t, pasteRequest(text, "kubernetes=1.34"))
	if got := fmt.Sprint(result.Effective["maxPods"]); got != "110" {
		t.Errorf("maxPods is %s", got)
	}
	for _, rule := range []string{"config-file-unread", "kubelet-open", "unknown-field"} {
		if !hasRule(result.Findings, rule) {
			t.Errorf("want %s in:%s", rule, listFindings(result.Findings))
		}
	}
	if diff := migrateScript(t, strings.TrimSuffix(text, "bogus: 1\n")).Diff; diff != "" {
		t.Errorf("migrate moved a flag into a file that is not read:\n%s", diff)
	}
}

func TestACommandLineWinsOverOtherFiles(t *testing.T) {
	const (
		env    = "$ cat /etc/default/kubelet\nKUBELET_EXTRA_ARGS=--max-pods=150 --pod-max-pids=7\n"
		unit   = "$ systemctl cat kubelet\n[Service]\nExecStart=/usr/bin/kubelet " + configFlag + "--max-pods=150\n"
		dropIn = "$ cat /etc/kubelet.d/10-a.conf\n" + kubeletHeader + "maxPods: 20\n"
		other  = "$ cat /etc/kubernetes/old.yaml\n" + kubeletHeader + "maxPods: 30\n"
	)
	for _, c := range []struct{ text, pods, pids, rule string }{
		{env + psLine + configFlag + "--max-pods=250\n", "250", "-1", "command-differs"},
		{psLine + configFlag + "--max-pods=250\n" + unit, "250", "-1", "command-differs"},
		{unit + psLine + configFlag + "\n", "100", "-1", "command-differs"},
		{unit + psLine + "--v=2\n", "110", "-1", "kubelet-open"},
		{unit + psLine + "\n", "110", "-1", "kubelet-open"},
		{"$ systemctl status kubelet\n  └─812 /usr/bin/kubelet\n", "110", "-1", "config-file-unread"},
		{"$ ls -l /usr/bin/kubelet\n-rwxr-xr-x 1 root root 5 Jan 1 10:00 /usr/bin/kubelet\n", "100", "-1", "nothing-reserved"},
		{env + psLine + "--max-pods=250 --conf>\n", "250", "7", "command-differs"},
		{psLine + configFlag + "\n" + dropIn, "100", "-1", "drop-in-skipped"},
		{psLine + configFlag + "--config-dir=/etc/kubelet.d\n" + dropIn, "20", "-1", "nothing-reserved"},
		{other + psLine + configFlag + "\n", "100", "-1", "nothing-reserved"},
	} {
		result := mustExplain(t, pasteRequest(c.text+pastedConfig, "kubernetes=1.34"))
		found := listFindings(result.Findings)
		pods, pids := fmt.Sprint(result.Effective["maxPods"]), fmt.Sprint(result.Effective["podPidsLimit"])
		if pods != c.pods || pids != c.pids || !hasRule(result.Findings, c.rule) || strings.Contains(found, "overrides it with 150") {
			t.Errorf("%s\nwant %s pods, %s processes and %s; got %s, %s and:%s", c.text, c.pods, c.pids, c.rule, pods, pids, found)
		}
	}
	agreeing := mustCheck(t, pasteRequest(unit+psLine+configFlag+"--max-pods=150\n"+pastedConfig, "kubernetes=1.34")).Findings
	if hasRule(agreeing, "command-differs") || len(placesOf(agreeing, Error)) != 1 {
		t.Errorf("a unit and its own command line give:%s", listFindings(agreeing))
	}
}
