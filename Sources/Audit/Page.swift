/// A report with no markup yet. Every string in it is plain text, which only a renderer escapes.
struct Page {
  enum Block {
    case heading(String)
    case subheading(String)
    case paragraph(String)
    case list([String])
    case facts([(name: String, value: String)])
    case table(columns: [String], rows: [[Cell]])
    case verdict(Tone, title: String, text: String)
    /// What the bars' colours stand for.
    case legend
  }

  enum Cell {
    case text(String)
    case bar([Segment], label: String)
  }

  enum Tone: String {
    case good, caution, bad
  }

  /// A part of a bar.
  struct Segment {
    enum Kind: String, CaseIterable {
      case authenticated, twinned, unopened, excluded, exposed

      var meaning: String {
        switch self {
        case .authenticated: "authenticated"
        case .twinned: "authenticated, with plaintext beside it"
        case .unopened: "not opened"
        case .excluded: "left out by the policy"
        case .exposed: "plaintext or faulty"
        }
      }
    }

    var kind: Kind
    var size: Int
  }

  var title: String
  var blocks: [Block]
}

extension [Page.Segment] {
  /// With sizes that add up to `width`. However small a part is, it stays visible.
  func scaled(to width: Int) -> [Page.Segment] {
    let total = reduce(0) { $0 + $1.size }
    var parts = filter { $0.size > 0 }.map { Page.Segment(kind: $0.kind, size: Swift.max(1, $0.size * width / total)) }
    guard let largest = parts.indices.max(by: { parts[$0].size < parts[$1].size }) else { return [] }
    parts[largest].size += width - parts.reduce(0) { $0 + $1.size }
    return parts
  }
}
