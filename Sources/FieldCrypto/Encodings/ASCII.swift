extension UInt8 {
  /// Space, tab, line feed, vertical tab, form feed or carriage return.
  package var isASCIIWhiteSpace: Bool { self == 0x20 || (self >= 0x09 && self <= 0x0D) }
}

extension BidirectionalCollection<UInt8> {
  package var trimmingASCIIWhiteSpace: SubSequence {
    let rest = drop(while: \.isASCIIWhiteSpace)
    guard let last = rest.lastIndex(where: { !$0.isASCIIWhiteSpace }) else { return rest }
    return rest[...last]
  }
}
