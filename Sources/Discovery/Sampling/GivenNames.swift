/// Common given names from many countries. A column of people has enough of them to tell it from one of firms or places.
enum GivenNames {
  static let common = Vocabulary.set(
    """
    aaron abdul adam adrian ahmed aisha alan albert alejandro alex alexander ali alice alicia amanda amelia amina \
    amir amit amy ana andrea andreas andrew angela anita ann anna anne anthony antonio arjun arthur ashley ayesha \
    barbara ben benjamin betty bob brandon brenda brian bruno camila carl carlos carmen carol caroline catherine \
    charles charlotte chen chiara chloe chris christian christine christopher claire clara claudia cynthia daniel \
    daniela david deborah deepak dennis diana diego dmitri donald donna dorothy edward elena elisa elizabeth ella \
    emily emma eric erik ethan eva fatima felix fernando francesca francisco frank gabriel gary george giovanni \
    giulia grace greg hana hannah hans harry hassan heather helen henry hiroshi hugo ian ibrahim igor ines ingrid \
    irene irina isabel isabella ivan jack jacob james jan jane janet jason javier jean jeff jeffrey jennifer jessica \
    jing joan joao joe johann john jonas jonathan jorge jose joseph joshua juan julia julie justin karen karl kate \
    katherine kelly kenji kenneth kevin kim kimberly kofi kwame lars laura lauren lea lena leo li liam linda lisa \
    luca lucas lucia lucy luis lukas manuel marco margaret maria marie mario mark marta martin mary mateo matthew \
    max maya mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad nadia nancy \
    natalia nathan nicholas nicolas nicole nina noah nora olga oliver olivia omar oscar pablo patricia patrick paul \
    paula pedro peter philip pierre piotr priya rachel rafael rahul raj ravi rebecca ricardo richard robert roberto \
    rosa ruth ryan sam samuel sandra sara sarah scott sean sebastian sergei sharon simon sofia sophia sophie stefan \
    stephanie stephen steve steven susan sven thomas tim timothy tom tomas victor wei william yuki yusuf zoe
    """)
}
