package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWriteAndItsUndoKeepACLsAndAttributes(t *testing.T) {
	needProgram(t, "setfacl", "acl")
	needProgram(t, "setfattr", "attr")
	const flags, config = "root/etc/default/kubelet", "root/var/lib/kubelet/config.yaml"
	s := sandbox{t, t.TempDir()} // Older kernels have no user attributes in memory.
	s.must(os.CopyFS(s.dir, os.DirFS(sandboxOf(t, "flags-in-two-files").dir)))
	commands := []string{
		"chmod 640 " + flags + " " + config,
		"setfacl -m u:1234:rw " + flags,
		"setfattr -n user.origin -v ansible " + flags,
		// A new file would inherit this, and the config file does not have it.
		"setfacl -d -m u:4321:rwx " + filepath.Dir(config),
		"ln " + flags + " other-name",
	}
	if os.Getuid() == 0 {
		commands = append(commands, "chown 12:34 "+config, "setfattr -n security.selinux -v system_u:object_r:etc_t:s0 "+config)
	}
	for _, command := range commands {
		if output, status := s.run(command); status != 0 {
			t.Fatalf("%s: %s", command, output)
		}
	}
	describe := func() string {
		return s.succeed("getfacl -n "+flags+" "+config) + s.succeed("getfattr -d -m - "+flags+" "+config)
	}
	before := describe()
	for _, command := range []string{"kgen migrate --from 1.30 --kubernetes 1.31 --write --root root", "kgen undo --root root"} {
		output := s.succeed(command)
		if after := describe(); after != before || !strings.Contains(output, flags) || !strings.Contains(output, config) {
			t.Errorf("%s:\n%s\nbefore:\n%s\nafter:\n%s", command, output, before, after)
		}
		if strings.Contains(output, "had other hard links") != strings.Contains(command, "--write") {
			t.Errorf("only the write warns of the hard link:\n%s", output)
		}
	}

	s.succeed("kgen migrate --from 1.30 --kubernetes 1.31 --write --root root")
	s.succeed("setfacl -m u:99:r " + flags)
	if output, status := s.run("kgen undo --root root"); status != exitUnusable || !strings.Contains(output, flags) {
		t.Errorf("an undo would lose the new ACL: status %d\n%s", status, output)
	}
}
