package main

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"go/version"
	"io"
	"reflect"
)

// This file reads the type descriptions that every Go program carries for reflection, laid out as in
// internal/abi on 64-bit machines. It gives the k8s.io/kubelet types that a kubelet was built with,
// without compiling that module once for each release.
const (
	wordSize       = 8
	kindOffset     = 23
	kindMask       = 31
	elemOffset     = 48 // of a pointer or a slice
	mapElemOffset  = 56
	fieldsOffset   = 56 // of a struct: a slice of name, type and offset
	structFieldLen = 3 * wordSize
)

// An image is a program as it would be in memory.
type image struct {
	base   uint64
	memory []byte
	// wideLengths is true before Go 1.17, which wrote a name's length in two bytes, not as a varint.
	wideLengths bool
}

func loadImage(path string) (*image, error) {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m := &image{wideLengths: version.Compare(info.GoVersion, "go1.17") < 0}
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD {
			continue
		}
		if m.memory == nil {
			m.base = segment.Vaddr
		}
		m.memory = append(m.memory, make([]byte, segment.Vaddr+segment.Memsz-m.base-uint64(len(m.memory)))...)
		if _, err := io.ReadFull(segment.Open(), m.at(segment.Vaddr)[:segment.Filesz]); err != nil {
			return nil, err
		}
	}
	return m, m.relocate(file)
}

// relocate fills in the pointers of a position-independent program.
func (m *image) relocate(file *elf.File) error {
	for _, section := range file.Sections {
		if section.Type != elf.SHT_RELA {
			continue
		}
		entries := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
		if err := binary.Read(section.Open(), binary.LittleEndian, entries); err != nil {
			return err
		}
		for _, entry := range entries {
			if elf.R_SYM64(entry.Info) == 0 && entry.Off != 0 {
				binary.LittleEndian.PutUint64(m.at(entry.Off), uint64(entry.Addend))
			}
		}
		clear(m.at(section.Addr)[:section.Size]) // Its entries would pass for pointers.
	}
	return nil
}

func (m *image) at(address uint64) []byte { return m.memory[address-m.base:] }

func (m *image) word(address uint64) uint64 { return binary.LittleEndian.Uint64(m.at(address)) }

// pointerTo returns the address of the first pointer to an address, or 0.
func (m *image) pointerTo(address uint64) uint64 {
	for place := m.base; place+wordSize <= m.base+uint64(len(m.memory)); place += wordSize {
		if m.word(place) == address {
			return place
		}
	}
	return 0
}

// text reads a string with its length in front, and returns the address after it.
func (m *image) text(address uint64) (text string, next uint64) {
	length, width := binary.Uvarint(m.at(address))
	if m.wideLengths {
		length, width = uint64(binary.BigEndian.Uint16(m.at(address))), 2
	}
	address += uint64(width)
	return string(m.at(address)[:length]), address + length
}

// structWith finds the struct that has a field of this short name and tag among its first few.
func (m *image) structWith(name, tag string) (goType, error) {
	length := "%c"
	if m.wideLengths {
		length = "\x00%c"
	}
	index := bytes.Index(m.memory, fmt.Appendf(nil, length+"%s"+length+"%s", len(name), name, len(tag), tag))
	if index < 0 {
		return goType{}, fmt.Errorf("no field %s with the tag %s", name, tag)
	}
	field := m.pointerTo(m.base + uint64(index) - 1) // A byte of flags comes first.
	for position := range uint64(8) {
		if header := m.pointerTo(field - position*structFieldLen); header != 0 {
			return goType{m, header - fieldsOffset}, nil
		}
	}
	return goType{}, errors.New("the layout of Go's type descriptions has changed")
}

type goType struct {
	image   *image
	address uint64
}

type goField struct {
	name string
	tag  reflect.StructTag
	goType
}

func (t goType) kind() reflect.Kind {
	return reflect.Kind(t.image.at(t.address)[kindOffset] & kindMask)
}

func (t goType) elem() goType {
	if t.kind() == reflect.Map {
		return goType{t.image, t.image.word(t.address + mapElemOffset)}
	}
	return goType{t.image, t.image.word(t.address + elemOffset)}
}

func (t goType) fields() []goField {
	const hasTag = 1 << 1
	m := t.image
	fields := make([]goField, m.word(t.address+fieldsOffset+wordSize))
	for i := range fields {
		entry := m.word(t.address+fieldsOffset) + uint64(i)*structFieldLen
		flags := m.word(entry)
		name, next := m.text(flags + 1)
		fields[i] = goField{name: name, goType: goType{m, m.word(entry + wordSize)}}
		if m.at(flags)[0]&hasTag != 0 {
			tag, _ := m.text(next)
			fields[i].tag = reflect.StructTag(tag)
		}
	}
	return fields
}
