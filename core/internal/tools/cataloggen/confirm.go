package main

func (p *probe) confirmFields(rows, map[string]flagNote) error { return nil }
