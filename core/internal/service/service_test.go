package service

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/source"
)

func file(text string) *source.File { return &source.File{Text: text} }

func finds(text string) Finder {
	return func(string) []*source.File { return []*source.File{file(text)} }
}

func fromUnit(unit, env string) *Service {
	return FromSystemd(Unit{Files: []*source.File{file("[Service]\n" + unit)}, Find: finds(env)})
}

func TestCommandLines(t *testing.T) {
	const passes = "EnvironmentFile=/e\nExecStart=/bin/kubelet $A\n"
	for name, c := range map[string]struct {
		service *Service
		// want has each word, and after "<-" the text that it was written as, if that differs.
		want  []string
		whole bool
	}{
		"quotes":          {fromUnit(`ExecStart=-/bin/kubelet --a="b c" '--d' --e=100%%`, ""), []string{`--a=b c<---a="b c"`, "--d<-'--d'", "--e=100%<---e=100%%"}, true},
		"split and whole": {fromUnit("Environment=\"A=--a --b\" B=c\nExecStart=/bin/kubelet $A --d=${B} $UNSET --e=$B", ""), []string{"--a", "--b", "--d=c<---d=${B}", "--e=$B"}, true},
		"reset":           {fromUnit("Environment=A=--a\nEnvironment=\nExecStart=/bin/kubelet --b\nExecStart=\nExecStart=/bin/kubelet $A --c", ""), []string{"--c"}, true},
		"file wins":       {fromUnit(passes+"Environment=A=--a", "A=--b"), []string{"--b"}, true},
		"escaped quotes":  {fromUnit(passes, "A=\"--a=\\\"b c\\\" \\\n--d\"\n"), []string{`--a=b c<---a=\"b c\"`, "--d"}, true},
		"no comment":      {fromUnit(passes, "A=--a # b\n"), []string{"--a", "#", "b"}, true},
		"specifier":       {fromUnit("ExecStart=/bin/kubelet --hostname-override %H --a", ""), []string{"--a"}, false},
		"shell":           {fromUnit(`ExecStart=/bin/sh -c 'cd /; exec /bin/kubelet --a --b=$(hostname) --c'`, ""), []string{"--a", "--c"}, false},
		"no unit":         {FromEnvFiles(file("KUBELET_EXTRA_ARGS=--b\nX=y\n"), file(`KUBELET_KUBEADM_ARGS="--a"`)), []string{"--a", "--b"}, false},
		"conf.d alone":    {FromOpenRC(file("d=/x\ncommand_args=\"--a=$d '--b'\" # c\n"), nil, finds(`KUBELET_KUBEADM_ARGS="--k"`)), []string{"--a=/x<---a=$d", "--b<-'--b'", "--k"}, false},
		"script default":  {FromOpenRC(nil, file(": ${x:=--a}\ncommand_args=\"$x ${y:---b}\"\n"), nil), []string{"--a", "--b"}, true},
		"command":         {FromCommand(file("/bin/kubelet --a \\\n  --b=c<1 2>&1 | tee log\n").All()), []string{"--a", "--b=c<1"}, true},
	} {
		var got []string
		for _, word := range c.service.Args {
			if written := word.Span.Text(); written != word.Text {
				word.Text += "<-" + written
			}
			got = append(got, word.Text)
		}
		if !slices.Equal(got, c.want) || c.service.Whole != c.whole {
			t.Errorf("%s: got %q (whole: %t), want %q", name, got, c.service.Whole, c.want)
		}
	}
}

func TestVariablesThatDoubleHitTheLimit(t *testing.T) {
	s := FromOpenRC(file("a=--0123456789\n"+strings.Repeat("a=$a$a\n", 100)+"command_args=$a\n"), nil, nil)
	if !slices.ContainsFunc(s.Faults, func(fault Fault) bool { return fault.Kind == TooLong }) || s.Whole {
		t.Errorf("the faults are %v", s.Faults)
	}
}

func fuzzReader(f *testing.F, seed string, read func(text string) *Service) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		s := read(text)
		for _, word := range s.Args {
			if len(word.Span.Text()) > len(text) || word.Span.File == nil && word.Text != "" {
				t.Errorf("%q is nowhere in the text", word.Text)
			}
		}
		for _, v := range s.Variables {
			_, _, _ = v.Span.Text(), v.Value.Text(), v.Words()
		}
		for _, fault := range s.Faults {
			_, _ = fault.At.Text(), fault.Other.Text()
		}
	})
}

func FuzzUnit(f *testing.F) {
	fuzzReader(f, "[Service]\nEnvironment=\"A=--a 'b'\" C=%H\nExecStart=/bin/kubelet $A \\\n ${C} $$\nExecStart=/bin/sh -c 'kubelet $A --b'\n", func(text string) *Service {
		return FromSystemd(Unit{Files: []*source.File{file(text)}})
	})
}

func FuzzEnvFile(f *testing.F) {
	fuzzReader(f, "# c\nA=\"--a \\\"b\\\"\" '--c' \\\n--d\nexport B=--e\n", func(text string) *Service { return FromEnvFiles(file(text)) })
}

func FuzzOpenRC(f *testing.F) {
	fuzzReader(f, ": ${a:=--b}\nf() { x; }\n. /x\ncommand_args=\"$a ${c:-$(d)} `e` --f<1\"\n", func(text string) *Service {
		FromCommand(file(text).All())
		return FromOpenRC(file(text), file(text), finds(text))
	})
}
