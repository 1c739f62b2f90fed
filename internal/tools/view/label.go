package view

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/emicklei/dot"

	"pablo/graph"
)

const (
	faint        = "#4b5563"
	constantFill = "#fef9c3"
	spotlightInk = "#166534"
)

// escape keeps text as text in one of Graphviz's HTML labels, which expand \N and the like too.
func escape(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), `\`, `\\`)
}

func small(ink, text string) string {
	return fmt.Sprintf(`<font point-size="9" color="%s">%s</font>`, ink, escape(text))
}

func title(s *Stage) dot.HTML {
	return dot.HTML(fmt.Sprintf(`<b>%s</b> after %s<br/>%s%s%s`, escape(shorten(s.function)+" "), s.pass,
		small(palettes[controlFlow].ink, "control (dotted: pins a node)    "),
		small(palettes[dataFlow].ink, "data    "), small(palettes[memoryFlow].ink, "memory")))
}

func inputPort(i int) string { return "in" + strconv.Itoa(i) }

// hasCell reports whether input i of v has a cell in the top row of its box.
func hasCell(v *node, i int) bool {
	return v.inputs[i] != nil && !v.inputs[i].inert && (i > 0 || v.op.IsStep())
}

// box is a table of up to three rows: the inputs, the node itself, and its projections.
func box(v *node, isForPage bool) dot.HTML {
	ink, border := palettes[v.flow].ink, 1
	if v.spotlight {
		ink, border = spotlightInk, 3
	}
	var inputs, outputs []string
	for i := range v.inputs {
		if hasCell(v, i) {
			inputs = append(inputs, inputCell(v, i))
		}
	}
	for _, proj := range v.projections {
		if !proj.inert {
			outputs = append(outputs, outputCell(proj, isForPage))
		}
	}
	body := fmt.Sprintf(`<tr><td cellpadding="3" bgcolor="%s">%s</td></tr>`, palettes[v.flow].fill, caption(v))
	const table = `<table border="%d" color="%s" cellborder="0" cellspacing="0" cellpadding="0">%s</table>`
	return dot.HTML(fmt.Sprintf(table, border, ink, cellRow(inputs)+body+cellRow(outputs)))
}

func cellRow(cells []string) string {
	if len(cells) == 0 {
		return ""
	}
	const start = `<tr><td><table border="0" cellborder="1" color="#d1d5db" cellspacing="0" cellpadding="2"><tr>`
	return start + strings.Join(cells, "") + `</tr></table></td></tr>`
}

func cell(port, fill, attributes, content string) string {
	return fmt.Sprintf(`<td port="%s" bgcolor="%s"%s>%s</td>`, port, fill, attributes, content)
}

func caption(v *node) string {
	text := escape(v.operation())
	switch {
	case v.op == graph.Proj:
		return "<b>" + escape(v.reference()) + "</b>"
	case v.name != "" && v.flow == controlFlow:
		text = "<b>" + escape(v.reference()) + ":</b> " + text
	case v.name != "":
		text = "<b>" + escape(v.reference()) + "</b> = " + text
	case v.flow != controlFlow || v.op == graph.Region:
		text = small(faint, v.number()) + " " + text
	}
	if v.note != "" {
		text += "<br/>" + small(spotlightInk, shorten(v.note))
	}
	return text
}

// inputCell names an input, so that a box can be read without following its edges.
func inputCell(v *node, i int) string {
	in := v.inputs[i]
	fill, content := "#ffffff", small(palettes[in.flow].ink, in.reference())
	if in.isConstant() {
		fill, content = constantFill, escape(in.reference())
	} else if v.op == graph.Region {
		content = small(palettes[controlFlow].ink, in.origin())
	}
	if region := v.inputs[0]; v.op == graph.Phi && i < len(region.inputs) {
		content += "<br/>" + small(palettes[controlFlow].ink, "from "+region.inputs[i].origin())
	}
	return cell(inputPort(i), fill, "", content)
}

func outputCell(proj *node, isForPage bool) string {
	text := proj.reference()
	switch {
	case proj.inputs[0].op.IsBranch() && proj.name == "":
		text = proj.detail
	case proj.inputs[0].op.IsBranch():
		text = proj.detail + ": " + text
	case proj.typ.IsValue():
		text += " " + proj.typ.String()
	case proj.name == "":
		text += " " + proj.detail
	}
	content, fill := small(palettes[proj.flow].ink, text), "#ffffff"
	if proj.note != "" {
		content += "<br/>" + small(spotlightInk, shorten(proj.note))
	}
	if proj.spotlight {
		fill = "#bbf7d0"
	}
	link := ""
	if isForPage { // only a link becomes an element of its own
		link = fmt.Sprintf(` id="%s" href="#" tooltip="%s"`, proj.number(), tooltip(proj))
	}
	return cell(proj.number(), fill, link, content)
}
