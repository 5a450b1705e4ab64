import Synchronization

/// Lends objects that serve one thread at a time. It grows to the number of threads that have used it at once.
package final class Pool<Element: AnyObject>: Sendable {
  /// Safe to hand over because an element is either in the pool or with one borrower.
  private struct Loan: @unchecked Sendable {
    let element: Element
  }

  private let idle = Mutex<[Loan]>([])
  private let make: @Sendable () throws -> Element

  package init(make: @escaping @Sendable () throws -> Element) {
    self.make = make
  }

  /// `body` runs outside the lock, and must not keep the element.
  package func withElement<Result>(_ body: (Element) throws -> Result) throws -> Result {
    let element = try borrow()
    defer { takeBack(element) }
    return try body(element)
  }

  func borrow() throws -> Element { try idle.withLock { $0.popLast() }?.element ?? make() }

  func takeBack(_ element: Element) {
    let loan = Loan(element: element)
    idle.withLock { $0.append(loan) }
  }
}
