package telegram

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"

	"github.com/go-telegram/bot"

	"gatebot/channels"
	"gatebot/internal/httpx"
)

// Open downloads an attachment. Telegram's own server refuses those over 20 MB.
// A server in local mode saves the file instead, and it is read from the disk.
func (c *Channel) Open(ctx context.Context, m channels.Media) (io.ReadCloser, error) {
	var body io.ReadCloser
	file, err := retry(ctx, c.bot.GetFile, &bot.GetFileParams{FileID: m.Ref})
	switch {
	case err != nil:
	case path.IsAbs(file.FilePath):
		body, err = c.openSaved(ctx, file.FilePath)
	default:
		body, err = retry(ctx, c.download, file.FilePath)
	}
	if err != nil {
		return nil, fmt.Errorf("download from Telegram: %w", c.api.Scrub(err))
	}
	return body, nil
}

// openSaved opens a file that a server in local mode has saved. Where its disk
// is out of reach, a web server in front of it may serve the bot's folder.
func (c *Channel) openSaved(ctx context.Context, name string) (io.ReadCloser, error) {
	if c.mayRead(name) {
		if file, err := os.Open(name); err == nil {
			return file, nil
		}
	}
	if _, inFolder, ok := strings.Cut(name, c.api.Secret()+"/"); ok {
		name = inFolder
	}
	body, err := retry(ctx, c.download, name)
	if err != nil {
		return nil, fmt.Errorf("the Bot API server is in local mode, so let gatebot read its working directory, at the same path: %w", err)
	}
	return body, nil
}

// mayRead lets a server on another machine name only files in the bot's folder,
// which is named for the token. It could otherwise have any file of ours sent to an agent.
func (c *Channel) mayRead(name string) bool {
	info, err := os.Stat(name)
	inFolder := strings.Contains(path.Clean(name), c.api.Secret()+"/")
	return err == nil && info.Mode().IsRegular() && (inFolder || httpx.IsLocal(c.api.Root))
}

func (c *Channel) download(ctx context.Context, filePath string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.api.Root+"/file/bot"+c.api.Token+"/"+filePath, nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.plain.Do(req)
	if err != nil {
		return nil, outage(err)
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	resp.Body.Close()
	if resp.StatusCode >= http.StatusInternalServerError {
		return nil, outage(errors.New(httpx.Status(resp.StatusCode)))
	}
	return nil, errors.New(httpx.Status(resp.StatusCode))
}
