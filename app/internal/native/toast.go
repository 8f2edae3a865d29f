package native

import "encoding/xml"

// A toast is a Windows notification. It is built on every system, so that every system tests it.
type toast struct {
	XMLName xml.Name `xml:"toast"`
	Launch  string   `xml:"launch,attr"`
	Binding struct {
		Template string   `xml:"template,attr"`
		Texts    []string `xml:"text"`
	} `xml:"visual>binding"`
}

func newToast(id, title, body string) toast {
	t := toast{Launch: id}
	t.Binding.Template, t.Binding.Texts = "ToastGeneric", []string{printable(title), printable(body)}
	return t
}
