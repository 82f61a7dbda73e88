# Read by `tools/python -m tools.render`, which fills in the numbers and runs Quarto on a copy.
project:
  type: default

lang: en-GB
bibliography: references.bib
link-citations: true
# The same citation processor for both formats; Typst's own would style them differently.
citeproc: true
# sections.lua numbers the headings, since Quarto cannot letter an article's appendices.
number-sections: false
fig-cap-location: bottom
tbl-cap-location: top
crossref:
  title-delim: "."

filters:
  - { at: pre-ast, path: theme/checks.lua }
  - { at: pre-ast, path: theme/sections.lua }
  - { at: pre-ast, path: theme/elements.lua }

format:
  html:
    minimal: true
    document-css: false
    css: theme/paper.css
    toc: true
    toc-depth: 2
    toc-title: Contents
    appendix-style: none
    embed-resources: true
    self-contained-math: true
    html-math-method: { method: katex, url: katex/ }
  typst:
    template-partials:
      - theme/typst-template.typ
      - theme/typst-show.typ
      - theme/page.typ
