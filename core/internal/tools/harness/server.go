package harness

import (
	"bufio"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A server is the address of a kubelet's HTTPS port, in the calling thread's network namespace.
type server netip.AddrPort

// awaitServer finds the HTTPS port of a kubelet that has said that it started. It gives up when the kubelet
// ends, or has fallen idle without one, as under enableServer: false.
func awaitServer(p *process) (server, bool) {
	const pause, idleRounds = 10 * time.Millisecond, 30
	var plain []netip.AddrPort
	for idle := 0; idle < idleRounds && !p.ended(); time.Sleep(pause) {
		for _, address := range listeners() {
			if address.Port() == apiPort || slices.Contains(plain, address) {
				continue
			}
			if connection, err := server(address).dial(); err == nil {
				_ = connection.Close()
				return server(address), true
			}
			plain = append(plain, address)
		}
		if !busy(p.cmd.Process.Pid) {
			idle++
		}
	}
	return server{}, false
}

// busy reports whether a thread of a process is running or waiting for its turn, so that load cannot pass for idleness.
func busy(pid int) bool {
	dir := fmt.Sprintf("/proc/%d/task/", pid)
	threads, _ := os.ReadDir(dir) // It may have ended.
	return slices.ContainsFunc(threads, func(thread os.DirEntry) bool {
		stat, _ := os.ReadFile(dir + thread.Name() + "/stat")
		return strings.Contains(string(stat), ") R ") || strings.Contains(string(stat), ") D ")
	})
}

// listeners returns the TCP addresses that are listened on in the calling thread's network namespace.
func listeners() []netip.AddrPort {
	const listening = "0A"
	var addresses []netip.AddrPort
	for _, file := range []string{"tcp", "tcp6"} {
		table, _ := os.ReadFile("/proc/thread-self/net/" + file) // A kernel may lack IPv6.
		for line := range strings.Lines(string(table)) {
			if columns := strings.Fields(line); len(columns) > 3 && columns[3] == listening {
				addresses = append(addresses, parseKernelAddress(columns[1]))
			}
		}
	}
	return addresses
}

// parseKernelAddress reads "0100007F:2808", whose address is in little-endian words.
func parseKernelAddress(text string) netip.AddrPort {
	host, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	if address.IsUnspecified() {
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address, uint16(port))
}

// dial connects on the calling thread. An http.Client would do so on another, outside the jail.
func (s server) dial() (*tls.Conn, error) {
	pem, err := keyPair()
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(pem, pem)
	if err != nil {
		return nil, err
	}
	raw, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.AddrPort(s)))
	if err != nil {
		return nil, err
	}
	_ = raw.SetDeadline(time.Now().Add(deadline))
	connection := tls.Client(raw, &tls.Config{
		Certificates:       []tls.Certificate{pair},
		InsecureSkipVerify: true, // Only our own kubelet is in this namespace.
	})
	if err := connection.Handshake(); err != nil {
		_ = raw.Close()
		return nil, err
	}
	return connection, nil
}

func (s server) get(path string) (body string, ok bool) {
	connection, err := s.dial()
	if err != nil {
		return "", false
	}
	defer connection.Close()
	fmt.Fprintf(connection, "GET %s HTTP/1.0\r\nAuthorization: Bearer harness\r\n\r\n", path)
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		return "", false
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return string(data), err == nil && response.StatusCode == http.StatusOK
}

func (s server) configz() map[string]any {
	var answer struct {
		Config map[string]any `json:"kubeletconfig"`
	}
	if body, ok := s.get("/configz"); !ok || json.Unmarshal([]byte(body), &answer) != nil {
		return nil
	}
	return answer.Config
}
