package choice

// An OS is a family of Linux distributions. The zero value is one that is not known.
type OS struct {
	Name, Label string
	// Spellings are the IDs in /etc/os-release that belong to it.
	Spellings string
	// Packages is its package manager.
	Packages  string
	Init      Init
	Resolver  Resolver
	CNIBinDir string
}

// The families that need steps of their own.
const (
	RHEL        = "rhel"
	Fedora      = "fedora"
	RaspberryPi = "raspberry-pi"
)

// The package managers.
const (
	Apt = "apt"
	Dnf = "dnf"
	Apk = "apk"
)

// OSes returns every family, with what a default install of it has.
func OSes() []OS { return oses }

var oses = []OS{
	{"ubuntu", "Ubuntu", "", Apt, Systemd, Resolved, DefaultCNIBinDir},
	{"debian", "Debian", "", Apt, Systemd, PlainResolver, DefaultCNIBinDir},
	{RHEL, "RHEL, Rocky or Alma", "redhat centos rocky almalinux alma ol", Dnf, Systemd, PlainResolver, DefaultCNIBinDir},
	{Fedora, "Fedora", "", Dnf, Systemd, Resolved, DefaultCNIBinDir},
	{"alpine", "Alpine", "", Apk, OpenRC, PlainResolver, "/usr/libexec/cni"},
	{RaspberryPi, "Raspberry Pi OS", "raspbian raspberrypios pi rpi", Apt, Systemd, PlainResolver, DefaultCNIBinDir},
}

// OS returns the chosen family.
func (v Values) OS() OS {
	for _, os := range OSes() {
		if os.Name == v.Get("os") {
			return os
		}
	}
	return OS{}
}
