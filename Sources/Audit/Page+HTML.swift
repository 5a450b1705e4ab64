import MigrationPolicy

extension Page {
  private static let contentPolicy =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
  /// Few enough that one step can be seen.
  private static let barSteps = 40
  /// A cell of up to this many characters, such as a time or a key's id, is kept on one line.
  private static let shortCell = 23

  /// One page that loads nothing and runs nothing.
  var html: [String] {
    let head = [
      "<!DOCTYPE html>", #"<html lang="en">"#, "<head>", #"<meta charset="utf-8">"#,
      #"<meta http-equiv="Content-Security-Policy" content="\#(Self.contentPolicy)">"#,
      #"<meta name="viewport" content="width=device-width, initial-scale=1">"#, "<title>\(title.html)</title>",
    ]
    let style = ["<style>"] + Self.styleSheet.split(separator: "\n").map(String.init) + ["</style>"]
    let body = ["<h1>\(title.html)</h1>"] + blocks.flatMap(Self.html)
    return head + style + ["</head>", "<body>", "<main>"] + body + ["</main>", "</body>", "</html>"]
  }

  private static func html(of block: Block) -> [String] {
    switch block {
    case .heading(let text): ["<h2>\(text.html)</h2>"]
    case .subheading(let text): ["<h3>\(text.html)</h3>"]
    case .paragraph(let text): ["<p>\(text.html)</p>"]
    case .list(let items): ["<ul>"] + items.map { "<li>\($0.html)</li>" } + ["</ul>"]
    case .facts(let facts):
      ["<dl>"] + facts.map { "<div><dt>\($0.name.html)</dt><dd>\($0.value.html)</dd></div>" } + ["</dl>"]
    case .verdict(let tone, let title, let text):
      [#"<p class="verdict \#(tone.rawValue)"><strong>\#(title.html)</strong> \#(text.html)</p>"#]
    case .legend:
      [#"<p class="legend">"#]
        + Segment.Kind.allCases.map { "<span>\(bar([Segment(kind: $0, size: 1)]))\($0.meaning.html)</span>" } + ["</p>"]
    case .table(let columns, let rows): table(columns, rows)
    }
  }

  private static func table(_ columns: [String], _ rows: [[Cell]]) -> [String] {
    let header = columns.map { #"<th scope="col">\#($0.html)</th>"# }.joined()
    return [
      #"<table class="\#(columns.first?.lowercased().html ?? "")">"#, "<thead><tr>\(header)</tr></thead>", "<tbody>",
    ]
      + rows.map { "<tr>\(zip($0, columns).map(cell).joined())</tr>" } + ["</tbody>", "</table>"]
  }

  /// A narrow window shows a row as a card, and each cell beside its label.
  private static func cell(_ cell: Cell, in column: String) -> String {
    let content =
      switch cell {
      case .text(""): ""
      case .text(let text): "<span\(text.utf8.count <= shortCell ? #" class="short""# : "")>\(text.html)</span>"
      case .bar(let segments, let label): #"<span>\#(bar(segments))<span class="share">\#(label.html)</span></span>"#
      }
    return #"<td data-label="\#(column.html)">\#(content)</td>"#
  }

  /// Shapes are printed, where backgrounds are not.
  private static func bar(_ segments: [Segment]) -> String {
    var start = 0
    let shapes = segments.scaled(to: barSteps).map { segment in
      defer { start += segment.size }
      return #"<rect class="\#(segment.kind.rawValue)" x="\#(start)" width="\#(segment.size)" height="1"/>"#
    }
    return #"<svg viewBox="0 0 \#(barSteps) 1" preserveAspectRatio="none" aria-hidden="true">\#(shapes.joined())</svg>"#
  }
}

extension String {
  /// By scalars, since a combining mark would hide the bracket before it from a comparison of characters.
  fileprivate var html: String {
    printable.unicodeScalars.map { scalar in
      switch scalar {
      case "&": "&amp;"
      case "<": "&lt;"
      case ">": "&gt;"
      case "\"": "&quot;"
      default: String(scalar)
      }
    }.joined()
  }
}
