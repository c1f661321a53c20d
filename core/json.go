package core

import (
	"bytes"
	"encoding/json"
)

// encodeJSON leaves <, > and & as they are. With no indent, it writes one line.
func encodeJSON(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
