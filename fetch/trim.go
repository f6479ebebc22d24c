package fetch

import (
	"errors"
	"io/fs"
)

// Trim is Prune for a caller that has changed nothing, and reads no download. It clears what killed
// processes left, and holds the downloads of repositories that the last Prune did not keep to their bounds.
func (c *Client) Trim() error {
	files, err := c.list()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	kept := map[string][]Keep{}
	for _, f := range files {
		if f.label == keptLabel {
			kept[f.repository] = nil
		}
	}
	return errors.Join(err, c.sweep(kept))
}
