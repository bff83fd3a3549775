title: Centering Theory and neural coreference
author: the ctlib authors
copyright: "2026"
only_build_toc_files: true

execute:
  execute_notebooks: "off"  # `ctlib book` has executed them, with papermill.

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  config:
    # Jupyter Book's own list has Thebe too, whose script it loads twice, which is an error.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    include_patterns: ["book/**"]
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    html_static_path: [book/assets]
    html_css_files: [book.css]
    html_js_files: [charts.js]
    html_context: {default_mode: auto}  # The theme logs an error without one.

    # The API page.
    autodoc_default_options: {members: true, exclude-members: "model_config, model_post_init"}
    autodoc_inherit_docstrings: false
    autodoc_typehints: none
    add_module_names: false
    default_role: literal
    nitpick_ignore_regex: [["py:.*", ".*"]]
