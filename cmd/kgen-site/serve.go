package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/site"
	"github.com/kgen-project/kgen/site/hosting"
)

func serveCommand() *cobra.Command {
	var folder, base string
	var port uint16
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve a built site on this machine only, with the headers of netlify.toml",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := hosting.Load(os.DirFS("."))
			if err != nil {
				return err
			}
			if !site.IsBuild(os.DirFS(folder)) {
				return fmt.Errorf("%s holds no built site; run `make site` first", folder)
			}
			listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
			if err != nil {
				return fmt.Errorf("%w; choose another port with --port", err)
			}
			prefix := strings.TrimSuffix(path.Clean("/"+base), "/")
			fmt.Fprintf(command.OutOrStdout(), "Serving kgen at http://%s%s/ until you press Ctrl-C.\n", listener.Addr(), prefix)
			return serve(command.Context(), listener, mount(prefix, config.Handler(os.DirFS(folder))))
		},
	}
	command.Flags().StringVar(&folder, "dir", defaultFolder, "the built site")
	command.Flags().StringVar(&base, "base", "/", "the path to serve it under")
	command.Flags().Uint16Var(&port, "port", 8080, "the port; 0 takes a free one")
	return command
}

// mount serves a site under a prefix such as "/kgen". Its pages' relative addresses need the slash after that.
func mount(prefix string, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, prefix+"/"):
			http.StripPrefix(prefix, handler).ServeHTTP(w, r)
		case r.URL.Path == prefix:
			http.Redirect(w, r, prefix+"/", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
