package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
)

func uploadCommand() *cobra.Command {
	v := newVerb("file", "Upload a file, and print its URL", "buzz upload file --file photo.jpg")
	v.explain("A picture or video loses its location and other metadata first. Nobody else can\nread the file until a message, profile or emoji of yours carries it.")
	path := v.path("file", "what to upload")
	v.require("file")
	return group("upload", "Upload files", v.does(func(ctx context.Context, s *session) error {
		file, err := s.UploadPath(ctx, *path)
		if err != nil {
			return err
		}
		indented := encoder(s.cmd.OutOrStdout())
		indented.SetIndent("", "  ")
		return indented.Encode(file)
	}))
}

func mediaCommand() *cobra.Command {
	return group("media", "Download and delete files", mediaGet(), mediaDelete())
}

// fileLink reads the command's argument, which must not lead to another relay.
func (s *session) fileLink() (event.FileLink, error) {
	link, err := event.ParseFileLink(s.cmd.Flags().Arg(0))
	if err != nil || link.Relay == "" {
		return link, err
	}
	if there, err := client.ParseAddress(link.Relay); err != nil || !there.Same(s.Address()) {
		return link, usage("That URL is not on "+s.Address().String()+".", "Give --relay, or only the URL's last part.")
	}
	return link, nil
}

func mediaGet() *cobra.Command {
	v := newVerb("get FILE", "Download a file, named by its URL or its SHA-256", "buzz media get $URL -o photo.jpg")
	output := v.Flags().StringP("output", "o", "", "the `PATH` to write (default: stdout)")
	return v.does(func(ctx context.Context, s *session) error {
		link, err := s.fileLink()
		switch {
		case err != nil:
			return err
		case *output == "" || *output == "-":
			return s.Download(ctx, link, s.cmd.OutOrStdout())
		}
		// The file appears only once it is whole and has its hash.
		r, w := io.Pipe()
		written := make(chan error, 1)
		go func() {
			err := unwritable(atomic.WriteFile(*output, r))
			r.CloseWithError(err)
			written <- err
		}()
		err = s.Download(ctx, link, w)
		w.CloseWithError(err)
		return cmp.Or(err, <-written)
	})
}

func mediaDelete() *cobra.Command {
	v := newVerb("delete FILE", "Delete your upload of a file, which frees its room", "buzz media delete $URL")
	v.explain("The community's owner and admins erase the file, whoever uploaded it.")
	return v.does(func(ctx context.Context, s *session) error {
		link, err := s.fileLink()
		if err == nil {
			err = s.DeleteFile(ctx, link.Hash)
		}
		if err != nil {
			return err
		}
		return s.print(struct {
			Deleted event.FileHash `json:"deleted"`
		}{link.Hash})
	})
}
