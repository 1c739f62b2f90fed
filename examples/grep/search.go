package main

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"pablo"
)

// blockSize is about how much text is held at once, so that its lines can be printed.
const blockSize = 2 << 20

const byteOrderMark = "\uFEFF"

// search calls found with each line that the scanner marks. A line comes with its newline.
func search(ctx context.Context, scanner *pablo.Scanner, text io.Reader, found func(line []byte) error) error {
	in := bufio.NewReader(text)
	var block bytes.Buffer
	for first, last := true, false; !last; first = false {
		block.Reset()
		_, err := io.CopyN(&block, in, blockSize)
		if err == nil {
			var rest []byte
			rest, err = in.ReadBytes('\n')
			block.Write(rest)
		}
		if last = err == io.EOF; err != nil && !last {
			return err
		}
		if first && bytes.HasPrefix(block.Bytes(), []byte(byteOrderMark)) {
			block.Next(len(byteOrderMark))
		}
		if block.Len() == 0 {
			break
		}
		if !bytes.HasSuffix(block.Bytes(), []byte("\n")) {
			block.WriteByte('\n')
		}
		block.Write(make([]byte, delay))
		if err := searchBlock(ctx, scanner, block.Bytes(), found); err != nil {
			return err
		}
	}
	return nil
}

func searchBlock(ctx context.Context, scanner *pablo.Scanner, block []byte, found func(line []byte) error) error {
	return scanner.Scan(ctx, bytes.NewReader(block), func(marks pablo.Marks) error {
		for offset := range marks.All() {
			newline := offset - delay
			if err := found(block[bytes.LastIndexByte(block[:newline], '\n')+1 : newline+1]); err != nil {
				return err
			}
		}
		return nil
	})
}
