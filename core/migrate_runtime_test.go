package core

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	registryTable  = "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry]\n"
	corporateCA    = "configs.'harbor.test'.tls.ca_file = '/etc/ca.pem'\n"
	dockershimUnit = "[Service]\nExecStart=/usr/bin/kubelet --network-plugin=cni\n"
)

func errorsOf(result *Result, rule string) []Finding {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f Finding) bool { return f.Rule != rule || f.Severity != Error })
}

func TestInlineRegistrySettingsAreErrorsWhereTheyStopWorking(t *testing.T) {
	const mirror = "mirrors.'docker.io'.endpoint = ['https://cache.test']\n"
	for _, test := range []struct {
		version, settings string
		want              int
	}{
		{"1.7", corporateCA, 0}, {"2.0", corporateCA, 1}, {"2.4", corporateCA, 1},
		{"2.2.1", mirror, 1}, {"2.2.2", mirror, 0}, {"2.2", mirror, 0},
		{"2.4", "configs.'harbor.test'.tls.insecure_skip_verify = false\n", 0},
		{"1.7", "config_path = '/etc/hosts.d'\nconfigs.'harbor.test'.tls.insecure_skip_verify = false\n", 1},
	} {
		root := rootOfTexts(map[string]string{"etc/containerd/config.toml": registryTable + test.settings})
		result := mustCheck(t, Request{Root: root, Choices: choicesOf("kubernetes=1.34", "runtime-version="+test.version)})
		if len(errorsOf(result, "containerd-registry")) != test.want {
			t.Errorf("%s on %s:%s", test.settings, test.version, listFindings(result.Findings))
		}
	}
}

func TestRegistrySettingsThatCannotMoveStayAsAnError(t *testing.T) {
	for reason, test := range map[string]struct{ settings, otherFile string }{
		"is no host name":         {settings: "mirrors.'../../cron.d'.endpoint = ['https://cache.test']\n"},
		"is no URL":               {settings: "mirrors.'docker.io'.endpoint = ['ftp://cache.test']\n"},
		"is no list":              {settings: "mirrors.'docker.io'.endpoint = 'https://cache.test'\n"},
		"rewrite of docker.io":    {settings: "mirrors.'docker.io'.rewrite.a = 'b'\n"},
		"only one of cert_file":   {settings: "configs.'b.test'.tls.cert_file = '/a.pem'\n"},
		"no server has the name":  {settings: "configs.'docker.io'.tls.insecure_skip_verify = true\n"},
		"would also bring":        {otherFile: "etc/containerd/certs.d/parked.test/hosts.toml"},
		"is there already":        {otherFile: "etc/containerd/certs.d/harbor.test/hosts.toml"},
		"would hide /etc/hosts.d": {settings: "config_path = '/etc/hosts.d'\n", otherFile: "etc/hosts.d/_default/hosts.toml"},
	} {
		files := map[string]string{"etc/containerd/config.toml": registryTable + corporateCA + test.settings}
		if test.otherFile != "" {
			files[test.otherFile] = "[host.'https://cache.test']\n"
		}
		result := mustMigrate(t, Request{Root: rootOfTexts(files), Choices: choicesOf("kubernetes=1.34", "runtime-version=2.0")})
		left := errorsOf(result, "containerd-registry")
		if len(left) == 0 || !strings.Contains(left[0].Fix, reason) || strings.Contains(result.Diff, "hosts.toml") {
			t.Errorf("%s:%s\n%s", reason, listFindings(left), result.Diff)
		}
	}
}

// Beside loose files, a new hosts.toml would not be where containerd looks for it.
func TestALooseFileKeepsItsTLSTableAndTheError(t *testing.T) {
	result := mustMigrate(t, Request{
		Inputs:  []Input{{Name: "config.toml", Content: []byte(registryTable + corporateCA)}},
		Choices: choicesOf("kubernetes=1.34", "runtime-version=2.0"),
	})
	left := errorsOf(result, "containerd-registry")
	if len(left) != 1 || !strings.Contains(left[0].Fix, "--root") || !strings.Contains(result.Files[0].Content, "ca_file") {
		t.Errorf("%s\n%s", listFindings(result.Findings), result.Diff)
	}
}

func TestLooseFilesLeaveDockerWithoutASilentLoss(t *testing.T) {
	for _, runtime := range []string{"containerd", "cri-o"} {
		result := mustMigrate(t, Request{Choices: choicesOf("from=1.23", "kubernetes=1.24", "runtime="+runtime), Inputs: []Input{
			{Name: "kubelet.service", Content: []byte(dockershimUnit)},
			{Name: "daemon.json", Content: []byte(`{"registry-mirrors": ["https://cache.test"], "insecure-registries": ["old.test"]}`)},
		}})
		left := listFindings(errorsOf(result, "docker-setting-lost"))
		if !strings.Contains(result.Diff, "cache.test") || strings.Contains(result.Diff, "old.test") == strings.Contains(left, "old.test") {
			t.Errorf("%s:%s\n%s", runtime, listFindings(result.Findings), result.Diff)
		}
	}
}

func TestAProxyPasswordMovesOnlyIntoAPrivateFile(t *testing.T) {
	const password = "s3cr3t-made-up"
	for _, proxy := range []string{
		"http://robot:" + password + "@proxy.test:3128", "robot:" + password + "@proxy.test:3128", "http://" + password + "@proxy.test",
		`http://CORP\\robot:` + password + "@proxy.test", "http://robot:" + password + "/#?@proxy.test",
	} {
		for name, text := range map[string]string{
			"etc/docker/daemon.json":                         `{"proxies": {"https-proxy": "` + proxy + `"}}`,
			"etc/systemd/system/docker.service.d/proxy.conf": "[Service]\nEnvironment=\"https_proxy=" + proxy + "\"\n",
		} {
			root := rootOfTexts(map[string]string{"etc/systemd/system/kubelet.service": dockershimUnit, name: text})
			result := mustMigrate(t, Request{Root: root, Choices: choicesOf("from=1.23", "kubernetes=1.24", "runtime=containerd")})
			isCarried := false
			for _, file := range result.Files {
				if file.Name != name && strings.Contains(file.Content, password) {
					if isCarried = true; !file.Private || file.Apply != "create" {
						t.Errorf("%s in %s: the password is in %s", proxy, name, file.Name)
					}
				}
			}
			if left := errorsOf(result, "docker-setting-lost"); isCarried == (len(left) > 0) {
				t.Errorf("%s in %s: carried is %t, and the errors are%s", proxy, name, isCarried, listFindings(left))
			}
		}
	}
}

func TestDockerOnOpenRCLosesNothingInSilence(t *testing.T) {
	root := rootOfTexts(map[string]string{
		"etc/conf.d/kubelet": "command_args=\"--network-plugin=cni\"\nrc_need=\"docker\"\n",
		"etc/conf.d/docker":  "DOCKER_OPTS=\"--insecure-registry old.test\"\nexport http_proxy=http://proxy.test:3128\n",
	})
	result := mustMigrate(t, Request{Choices: choicesOf("from=1.23", "kubernetes=1.24", "runtime=containerd"), Root: root})
	want := []string{"docker-setting-lost@etc/conf.d/docker:2", "docker-setting-lost@etc/conf.d/kubelet:2"}
	left := errorsOf(result, "docker-setting-lost")
	if !slices.Equal(placesOf(left, Error), want) || !strings.Contains(result.Diff, "old.test") {
		t.Errorf("%s\n%s", listFindings(left), result.Diff)
	}
}

func TestALinkedDataRootAndABrokenDaemonFileAreErrorsOnLeavingDocker(t *testing.T) {
	for name, file := range map[string]*fstest.MapFile{
		"var/lib/docker":         {Mode: fs.ModeSymlink, Data: []byte("../../data/docker")},
		"etc/docker/daemon.json": {Data: []byte(`{"insecure-registries": ["r.example.com"],,}`)},
	} {
		request := workingNodeWith(map[string]string{envPath: "KUBELET_EXTRA_ARGS=--network-plugin=cni\n"})
		request.Root.(fstest.MapFS)[name] = file
		request.Choices = choicesOf("from=1.23", "kubernetes=1.24", "runtime=containerd")
		result := mustMigrate(t, request)
		if lost := errorsOf(result, "docker-setting-lost"); len(lost) != 1 || lost[0].File != name {
			t.Errorf("%s:%s", name, listFindings(result.Findings))
		}
	}
}

func TestATLSTableMovesWhereContainerd2IsPossible(t *testing.T) {
	for _, c := range []struct {
		release, otherFile string
		moves              bool
	}{
		{"1.37", "", true}, {"1.29", "", false},
		{"1.37", "etc/containerd/certs.d/parked.test/hosts.toml", false}, {"1.37", "etc/docker/certs.d/b.test/ca.crt", false},
	} {
		files := map[string]string{"etc/containerd/config.toml": registryTable + corporateCA}
		if c.otherFile != "" {
			files[c.otherFile] = "[host.'https://cache.test']\n"
		}
		result := mustMigrate(t, Request{Root: rootOfTexts(files), Choices: choicesOf("from=1.28", "kubernetes="+c.release)})
		if strings.Contains(result.Diff, "harbor.test/hosts.toml") != c.moves {
			t.Errorf("%v:%s\n%s", c, listFindings(result.Findings), result.Diff)
		}
	}
}

func TestAPodNetworkThatGoesWithDockerIsAnError(t *testing.T) {
	for _, c := range []struct {
		flags, file string
		want        int
	}{
		{"--network-plugin=kubenet", "", 1}, {"", "", 1}, {"--network-plugin=", "", 1}, {"", "99-loopback.conf", 1},
		{"", "10-a.conflist", 0}, {"--network-plugin=cni", "", 0},
	} {
		for _, runtime := range []string{"containerd", "cri-o"} {
			files := map[string]string{envPath: "KUBELET_EXTRA_ARGS=" + c.flags + "\n"}
			if c.file != "" {
				files["etc/cni/net.d/"+c.file] = "{}"
			}
			request := workingNodeWith(files)
			request.Choices = choicesOf("from=1.23", "kubernetes=1.24", "runtime="+runtime)
			if result := mustMigrate(t, request); len(errorsOf(result, "docker-setting-lost")) != c.want {
				t.Errorf("%v to %s:%s", c, runtime, listFindings(result.Findings))
			}
		}
	}
	request := workingNodeWith(nil)
	request.Choices = choicesOf("from=1.23", "kubernetes=1.24")
	if guide := guideOf(mustMigrate(t, request)); !strings.Contains(guide, "--network-plugin=") {
		t.Errorf("cri-dockerd is not told to keep Docker's bridge:\n%s", guide)
	}
}

func TestANewRuntimeIsAnEffect(t *testing.T) {
	for _, from := range []string{"1.23", "1.24"} {
		request := Request{Root: rootOfTexts(map[string]string{unitPath: dockershimUnit, "etc/docker/daemon.json": "{}"})}
		request.Choices = choicesOf("from="+from, "kubernetes=1.25", "runtime=containerd")
		effects := mustMigrate(t, request).Effects
		at := slices.IndexFunc(effects, func(effect Effect) bool { return effect.Setting == "runtime.name" })
		if at < 0 || effects[at] != (Effect{"runtime.name", "docker", "containerd", "leave-dockershim"}) {
			t.Errorf("from %s: %v", from, effects)
		}
	}
}

func TestRegistryNamesThatAreNoHostsAreNotCarriedOver(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"etc/docker/daemon.json":                 {`{"insecure-registries": ["r.test:port", "a:1:2"]}`, "neither a host nor a range"},
		"etc/docker/certs.d/r.test:port/ca.crt":  {"x", ""},
		"etc/docker/certs.d/old registry/ca.crt": {"x", ""},
	} {
		for _, runtime := range []string{"containerd", "cri-o"} {
			request := workingNodeWith(map[string]string{envPath: "KUBELET_EXTRA_ARGS=--network-plugin=cni\n", name: c.content})
			request.Choices = choicesOf("from=1.23", "kubernetes=1.24", "runtime="+runtime)
			result := mustMigrate(t, request)
			if lost := listFindings(errorsOf(result, "docker-setting-lost")); !strings.Contains(lost, c.want) || c.want == "" && lost != "" || strings.Contains(result.Diff, ":port") {
				t.Errorf("%s, %s:%s\n%s", name, runtime, lost, result.Diff)
			}
		}
	}
}
