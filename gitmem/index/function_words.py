"""The commonest function words and the question words of each language.

They tell which language a note is in, and they say nothing of a question's subject. A language's name is
Snowball's, where Snowball has a stemmer for it.
"""

BY_LANGUAGE = {
    "english": """
        a about after again all also am an and any anything are aren't as at be because been before being both but
        by can can't could couldn't did didn't do does doesn't doing don't during each ever for from had hadn't has
        hasn't have haven't having he her here hers herself him himself his how i i'd i'll i'm i've if in into is
        isn't it its itself just many me might more most much must my myself no nor not of on onto or other our ours
        ourselves shall she should shouldn't so some something such than that the their theirs them themselves then
        there these they they're this those through to too upon us very was wasn't we we'll we're we've were weren't
        what when where whether which while who whom whose why will with won't would wouldn't you you're your yours
        yourself
    """,
    "german": """
        aber als am an auch auf aus bei bis da das dass dem den der des die diese diesem diesen dieser dieses du durch
        ein eine einem einen einer eines er es für gab gibt haben hat hatte hatten ich ihr ihre im in ist kann können
        man mit muss nach nicht noch nur oder sein seine sich sie sind soll um und uns unser unsere viel viele vom von
        vor wann war waren warum was welche welchem welchen welcher welches wem wen wenn wer werden weshalb wessen wie
        wieso wieviel wir wird wo wodurch wofür woher wohin womit woran worauf woraus worin wovon wozu wurde wurden zu
        zum zur über
    """,
    "dutch": """
        aan als bij dan dat de deze die dit door een en er had hebben heeft het hij hoe hoeveel ik in is kan maar met
        moet naar niet of om onze ook op te tot uit van voor waar waarom wanneer waren was wat we welk welke werd wie
        wij worden wordt ze zijn
    """,
    "swedish": """
        att av blev de den det detta efter en ett från för hade han har hon hur i inte jag kan med men många när och
        om på sig ska som till vad var varför vem vi vilka vilken vilket är
    """,
    "danish": """
        af at blev de den der det efter en er et for fra han har havde hun hvad hvem hvilke hvilken hvilket hvor
        hvordan hvorfor hvornår i ikke jeg kan mange med men og om på sig skal som til var vi
    """,
    "norwegian": """
        av ble de den det en er et etter for fra hadde han har hun hva hvem hvilke hvilken hvilket hvor hvordan
        hvorfor i ikke jeg kan mange med men når og om på seg skal som til var vi å
    """,
    "french": """
        a au aux avait avec ce ces cette combien comme comment dans de des du elle en est et il ils je la laquelle le
        lequel les leur mais ne notre nous on ont ou où par pas peut plus pour pourquoi qu quand que quel quelle
        quelles quels qui quoi sa se ses son sont sur un une vous à était été être
    """,
    "spanish": """
        a al como con cual cuando cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo de del donde dónde el en era
        es esta este está fue fueron ha había hay la las lo los más no nos o para pero por puede que quién quiénes qué
        se ser sin sobre son su sus tiene un una y
    """,
    "catalan": """
        a al als amb aquest aquesta com de del dels el els en es està ha hi i la les més no on per perquè però quan
        quants que qui quin quina quines quins què seu seva són un una va van és
    """,
    "portuguese": """
        a ao aos as com como da das de do dos e em era esta este está foi foram mais mas na nas no nos não o onde os
        ou para pela pelo pode por porque quais qual quando quantas quanto quantos que quem se ser seu sua são tem um
        uma à é
    """,
    "italian": """
        a al alla anche che chi come con cosa da dal dei del della delle di dove e era fu gli ha hanno i il in la le
        lo ma nel nella non o per perché più qual quale quali quando quante quanti quanto si sono stata stato su sua
        suo un una è
    """,
    "romanian": """
        a acest această al ale ar are au avea avut ca care ce cea cel cine cu cui cum când cât câte câţi că de despre
        din dintre după e era erau este fi fost la lui mai nu o pe pentru poate prin sau se sunt să un unde unei unui
        în şi
    """,
    "polish": """
        a ale by był była było były co czy czym dla dlaczego do gdzie i ich ile jak jaka jaki jakie jakim jako jego
        jest kiedy kto która które który którym ma na nie o od oraz po przez się są ten to w z za że
    """,
    "czech": """
        a ale by byl byla bylo byly co do jak jako jaká jaké jaký je jeho jsme jsou k kde kdo kdy kolik která které
        který má na nebo není o od po pro proč při s se si to v ve z za ze že
    """,
    "serbian": """
        a ali bi bila bilo bio da do gde gdje i ili iz je kada kako kao ko koja koje koji koliko na ne o od po sa se
        smo su tko u za zašto će šta što
    """,
    "hungarian": """
        a az azt csak de egy ez ezt hogy hogyan hol hány is ki kik meg mely melyik mennyi mi mikor milyen mint mit
        miért már nem vagy van vannak volt voltak és
    """,
    "finnish": """
        ei että he hän ja joka jos kanssa kuin kuinka kuka kun me miksi mikä milloin minkä missä mistä miten mitkä
        mitä monta mutta myös ne oli olivat olla on ovat se sen tai tämä
    """,
    "estonian": "aga ei et ja ka kas kes kui kuidas kus me miks millal milline mis mitu ning oli oma on see selle või",
    "lithuanian": "apie ar bet buvo ir iš jis kad kada kaip kas kiek kodėl kokia koks kur kuris nuo su tai yra į",
    "turkish": """
        ama ancak bir bu da daha dan de den diye en gibi göre hangi hangisi hangisidir her idi ile ise için kadar kaç
        kaçtır ki kim kimdi kimdir kime kimin kimler kimlerdir mi midir mu mü mı mıdır nasıl nasıldır ne neden nedir
        neler nelerdir nerede nerededir nereden neresidir nereye neydi neye neyi neyin nin niye niçin nun nün nın o
        olan olarak oldu olduğu olmuştur sonra tarafından var vardı vardır ve veya ya çok şu
    """,
    "indonesian": """
        ada adalah akan apa apakah atau bagaimana berapa dalam dan dari dengan di dimana ini itu juga kami kapan ke
        kita mana mengapa oleh pada saya sebagai siapa siapakah sudah tidak untuk yang
    """,
    "vietnamese": """
        ai bao bị cho các cái có của gì khi không là một nhiêu như những nào này nó sao sẽ thì thế trong tại từ và vào
        vì về với đang đâu đã được đó để ở
    """,
    "russian": """
        а без бы был была были было быть в во вы где да для до его ее если есть её же за зачем и из или им их к как
        какая какие каким какими каких каков какова каково каковы какого какое какой каком какому какую кем когда кого
        кому которая которые который кто куда ли можно мы на наш наша не нет но о об он она они от откуда по почему
        при с сколько со так также то у чего чем чему что чтобы чём это этот я является
    """,
    "ukrainian": """
        або але був була були було в вона вони від він де для до з за коли ми на не по про скільки та також у хто це
        чи чому що я як яка який яке якого якому які є і із їх
    """,
    "bulgarian": """
        бил била в във да до е за защо и или как каква какви какво какъв като кога кои който кой колко коя къде към на
        не ние от по с са се си със това че ще
    """,
    "greek": """
        ή ήταν έχει ένα ένας αλλά από αυτή αυτό για γιατί δεν είναι είχε η θα και κατά με μια μία να ο οι οποία οποίο
        ποια ποιά ποιες ποιο ποιοι ποιον ποιος ποιους που πού πως πόσα πόσες πόσο πόσοι πόσους πότε πώς σε στα στη
        στην στις στο στον στους τα τη την της τι τις το τον του τους των ως όταν ότι
    """,
    "arabic": """
        أن أو أي أية أين إلى إن التى التي الذى الذي الذين الى ان او اي اين بعد بم بماذا به بها بين تلك تم ثم حتى ذلك على
        عن عند فى في فيه فيها قد كان كانت كل كم كيف لا لم لماذا له لها ما ماذا ماهو ماهي ماهى متى مع من هذا هذه هل هم هو
        هى هي و يتم يكون يمكن
    """,
    "persian": "آن آیا از است این با برای به بود تا در را شد شده ما هم و چرا چند چه چگونه چیست کجا کدام که کی یک",
    "hebrew": "או איזה איזו איך איפה אם אנחנו את גם הוא היא היה הם זה יש כי כל כמה לא למה מה מהו מהי מי מתי על עם של",
    "hindi": """
        इस उस एक और कब कर करता करते करने कहाँ कहां का कि कितना कितनी कितने किया किस किसके किसकी किसका किसने किसे किन
        की के कैसे को कौन कौनसा कौनसी कौनसे क्या क्यों गई गए गया जाता जाती जो तक तो था थी थे द्वारा नहीं ने पर भी में यह या
        लिए वह सा सी से हम ही हुआ हुई हुए है हैं हो होता होती
    """,
    "nepali": "अनि कति कसरी कहाँ कहिले किन कुन के को छ छन् थियो पनि भएको मा यो र लागि हो",
}

# The letters that give a language away in a note too short for function words.
OWN_LETTERS = {
    "turkish": "ığşöü",
    "german": "äöü",
    "romanian": "ăţ",
    "polish": "łąężś",
    "czech": "řěů",
    "hungarian": "őű",
    "spanish": "ñ",
    "portuguese": "ãõ",
    "french": "èê",
    "vietnamese": "ơưạảấầậệếềộốịụ",
    "ukrainian": "іїє",
    "persian": "پچژگی",
}

# Chinese, Japanese, Korean and Thai, which are sought wherever they stand in a query.
UNSPACED = """
    为什么 為什麼 什么时候 什麼時候 什么 什麼 怎么 怎麼 怎样 如何 多少 哪些 哪个 哪個 哪里 哪裡 是否 我们 我們
    哪 谁 誰 几 的 了 是 在 有 和 吗 嗎 呢 被
    ですか ますか でしょうか について です ます した する どの どこ いつ なぜ どう だれ 何 の は が を に で と か
    무엇 어디 언제 누구 어떻게 어떤 얼마 인가 입니까 나요 은 는 을 를 의 에
    อะไร ที่ไหน เมื่อไหร่ เมื่อไร เมื่อใด เท่าไหร่ เท่าไร เท่าใด อย่างไร ทำไม หรือไม่ ใคร ไหน ใด กี่ คือ เป็น ของ และ ที่ ใน มี ได้ ว่า
"""
