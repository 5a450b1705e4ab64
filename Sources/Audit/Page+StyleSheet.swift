extension Page {
  static let styleSheet = """
    :root { color-scheme: light; --paper: #fff; --ink: #1c2128; --faint: #57606a; --rule: #d5dae0; --panel: #f5f7f9;
      --good: #17753c; --caution: #9a6200; --bad: #c22434; --twinned: #e0a020; --unopened: #4a7fd0; --excluded: #b9c0c8 }
    @media screen and (prefers-color-scheme: dark) {
      :root { color-scheme: dark; --paper: #14171c; --ink: #e4e8ed; --faint: #9ea8b3; --rule: #363d47; --panel: #1e232a;
        --good: #4cc274; --caution: #e6b045; --bad: #ff7078; --unopened: #6ea2f0; --excluded: #5d6672 }
    }
    body { margin: 0; background: var(--paper); color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
    main { max-width: 72rem; margin: auto; padding: 1.5rem 1rem 3rem; overflow-wrap: anywhere }
    h1 { font-size: 1.5em; line-height: 1.25 }
    h2 { font-size: 1.25em; margin: 2em 0 .6em; padding-bottom: .2em; border-bottom: 2px solid var(--rule) }
    h3 { font-size: 1.05em; margin: 1.6em 0 0 }
    h3 + p { margin: 0 0 .4em; color: var(--faint) }
    ul { padding-left: 1.3em }
    dl, .legend { display: flex; flex-wrap: wrap; gap: .4em 2em }
    dt, th, .legend, td::before { color: var(--faint); font-size: .87em; font-weight: normal }
    dd { margin: 0 }
    .verdict { padding: .8em 1em; background: var(--panel); border-left: 6px solid var(--tone) }
    .verdict strong { display: block; font-size: 1.2em; color: var(--tone) }
    .good { --tone: var(--good) } .caution { --tone: var(--caution) } .bad { --tone: var(--bad) }
    table { width: 100%; border-collapse: collapse; font-size: .93em; font-variant-numeric: tabular-nums }
    th, td { padding: .4em 1em .4em 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--rule) }
    th { white-space: nowrap }
    svg { width: 9em; height: .8em; margin-right: .6em }
    .share { display: inline-block }
    .legend svg { width: .9em }
    .authenticated { fill: var(--good) } .twinned { fill: var(--twinned) } .unopened { fill: var(--unopened) }
    .excluded { fill: var(--excluded) } .exposed { fill: var(--bad) }
    .field { table-layout: fixed }
    .field th:nth-child(1) { width: 20% } .field th:nth-child(2) { width: 27% } .field th:nth-child(3) { width: 22% }
    .migration th:nth-child(n+5) { width: 28% }
    @media screen and (min-width: 60.01rem) { table:not(.field) .short { white-space: nowrap } }
    @media screen and (max-width: 60rem) {
      thead, td:empty { display: none }
      table, tbody, tr { display: block }
      tr { padding: .5em 0; border-top: 1px solid var(--rule) }
      td { display: grid; grid-template-columns: 5.8em minmax(0, 1fr); align-items: baseline; padding: .1em 0; border: 0 }
      td::before { content: attr(data-label) }
      td:first-child span { font-weight: 600 }
    }
    @page { margin: 15mm }
    @media print {
      body { font-size: 9pt }
      main { padding: 0 }
      table:not(.field) .short { overflow-wrap: normal }
      h2, h3, h2 + p, h3 + p { break-after: avoid }
      tr, li, .verdict { break-inside: avoid }
    }
    """
}
