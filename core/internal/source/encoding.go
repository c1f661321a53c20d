package source

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// Encoding is how a file's text was saved.
type Encoding int

// The encodings, told apart by their byte order mark.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

func (e Encoding) String() string {
	return [...]string{"UTF-8", "UTF-8 with a byte order mark", "UTF-16", "UTF-16"}[e]
}

func (e Encoding) mark() string {
	return [...]string{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}[e]
}

// Decode returns the file that a saved file's bytes stand for.
func Decode(name, path string, content []byte) *File {
	file := &File{Name: name, Path: path}
	for encoding := UTF8BOM; encoding <= UTF16BE; encoding++ {
		if rest, marked := bytes.CutPrefix(content, []byte(encoding.mark())); marked {
			file.Encoding, content = encoding, rest
			break
		}
	}
	switch file.Encoding {
	case UTF16LE:
		file.Text = decodeUTF16(content, binary.LittleEndian)
	case UTF16BE:
		file.Text = decodeUTF16(content, binary.BigEndian)
	default:
		file.Text = string(content)
	}
	return file
}

func decodeUTF16(content []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(content)/2)
	for i := range units {
		units[i] = order.Uint16(content[2*i:])
	}
	return string(utf16.Decode(units))
}

// Encode returns text as bytes in the file's own encoding.
func (f *File) Encode(text string) []byte {
	content := []byte(f.Encoding.mark())
	var order binary.AppendByteOrder
	switch f.Encoding {
	case UTF16LE:
		order = binary.LittleEndian
	case UTF16BE:
		order = binary.BigEndian
	default:
		return append(content, text...)
	}
	for _, unit := range utf16.Encode([]rune(text)) {
		content = order.AppendUint16(content, unit)
	}
	return content
}
