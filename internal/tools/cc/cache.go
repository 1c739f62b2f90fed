package cc

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"
)

// objectCache keeps what bitcode compiles to, since cargo hands every link all the libraries again.
// It only saves time, so a nil one does as well, and so does one that cannot be written.
type objectCache struct {
	store  *cache.Cache
	recipe string // all but the bitcode that an object depends on
}

func openCache(s settings) *objectCache {
	self, _ := os.Executable()
	compiler, err := os.Stat(self)
	root, rootErr := os.UserCacheDir()
	dir := filepath.Join(root, "pablo")
	if err != nil || rootErr != nil || os.MkdirAll(dir, 0o777) != nil {
		return nil
	}
	store, err := cache.Open(dir)
	if err != nil {
		return nil
	}
	_ = store.Trim()
	return &objectCache{store, fmt.Sprintln(self, compiler.Size(), compiler.ModTime().UnixNano(), s, verifies())}
}

func (c *objectCache) key(bitcode []byte) cache.ActionID {
	return cache.Subkey(sha256.Sum256(bitcode), c.recipe)
}

func (c *objectCache) get(bitcode []byte) (object []byte) {
	if c != nil {
		object, _, _ = c.store.GetBytes(c.key(bitcode))
	}
	return object
}

func (c *objectCache) put(bitcode, object []byte) {
	if c != nil {
		_ = c.store.PutBytes(c.key(bitcode), object)
	}
}
