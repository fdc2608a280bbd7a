"""Words that tell a person's name from its look-alikes, in lower case and without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("""
    mr mrs ms miss mx dr doctor prof professor sir dame nurse sr sra srta dra doctora don dona senor senora
    senyor senyora herr herrn frau fr hr
""")

# Particles inside a name, and names at either end of one: Ben Carter, Minh Le.
PARTICLES = _words("abu al ben bin da das di do du la le mac san van")

# Parts of a name that identify nobody alone.
NOT_NAMES = TITLES | _words("""
    de del dels della dos el las les los von vom der den ter ten zu zur zum
    ibn mc st santa and the of und en jr ii iii iv md rn np pa phd med mrn dob
    hospital clinic clinica klinik klinikum medical center centre health general street road avenue
    patient paciente pacient patientin mother father wife husband daughter madre padre hijo hija mutter vater
""")

# Names that are also everyday or clinical words.
ORDINARY = PARTICLES | _words("""
    will may mark hope rose grace faith joy bill rob pat sue ray art guy max gene dawn june april august
    frank grant chase lane page rich earl dean drew jack don iris amber ruby pearl olive hazel ginger cherry
    summer autumn winter spring miles wade lance skip chip dot pam ted ed van bud gay sandy rusty misty
    young long short little small white black brown green gray grey best good strong sharp swift low day
    weeks hand head foot back blood bone heart hart payne burns burn ward hall bell hill wood woods stone
    field fields park banks price cook baker king love case rice bean berry fox wolf bird cross key power
    powers house street church west north south east early french english marrow nurse post read reed
    walker carpenter mason porter driver farmer fisher hunter potter butler barber bishop major noble
    he she her his him so to no an in on or at as is it be by my me up go us we you son sun man can
    not all for per due via has had was new well more fine free sweet story rush stable temple
    blanco blanca delgado delgada moreno rubio calvo bueno bajo grande rojo pardo leal franco casado cabeza
    dolores luz paz rosa cruz campo campos vega sierra rio rios mar sol flor flores pilar rosario remedios
    concepcion consuelo esperanza soledad angel angeles clara pura alba aurora mercedes amparo socorro
    nieves milagros victoria gloria marina estrella domingo julio abril justo benigno maximo modesto severo
    segundo salvador leon lobo toro ramos ramo reyes rey santos torres torre puente fuente fuentes valle
    calle cuesta casas iglesias plaza sala salas mesa vara manzano pino romero serrano mora mata parra
    rueda prieto duro recio crespo izquierdo cuadrado redondo cano marco marcos lara vidal nieto sobrino
    dias pais cuello barriga costilla seco medio mayor bravo vera sin con una por mas tan sus
    roig blanc petit font pons pont serra costa coll roca riera camps pau sole vila bosch prat
    klein gross kurz lang lange jung alt weiss schwarz braun roth ernst stark frei reich koch bauer fuchs
    mann kraft stein berg haupt bein herz leber sommer mai ist die ein mit bei
""")

# What follows an eponym: Foley catheter. Only the first few follow a possessive: Wilson's disease.
DISORDERS = _words("""
    disease syndrome palsy sign lymphoma sarcoma esophagus oesophagus thyroiditis cyst phenomenon
    contracture neuroma angina encephalopathy aphasia
""")
EPONYM_HEADS = DISORDERS | _words("""
    catheter cath tube drain shunt stent valve filter collar brace splint forceps clamp
    score scale criteria classification grade stage index protocol maneuver manoeuvre procedure
    operation repair fundoplication incision reflex fracture tumor tumour ulcer hernia node nodes
    cells stain virus solution murmur triad
    syndrom krankheit katheter zeichen fraktur lymphom sonde
""")
# These follow people too ("have Lee test her sugars", "Lee cell"), so they need one of the determiners.
EVERYDAY_HEADS = _words("bag boot cell lift line monitor position test")
DETERMINERS = _words("a an the his her in via positive negative left right")
# What stands before one: Morbus Crohn, enfermedad de Wilson.
EPONYM_LEADS = _words("""
    morbus enfermedad malaltia sindrome signo signe sonda cateter escala maniobra test prueba prova tecnica
    linfoma limfoma sarcoma tumor esofago tiroiditis clasificacion indice criterios quiste fractura tincion
    celulas capsula
""")

# After these, a capitalised word that opens a sentence is its subject: "Hope is", but "Hope to".
VERBS = _words("""
    s is was has had will and reports states says said denies feels presents lives called tiene refiere
    presenta vive es esta te ist hat war berichtet
""")
