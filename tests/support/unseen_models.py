"""Real models on which the wording was not developed: name -> (data, formula, options)."""

import functools

import twicefit

MODELS = {
    "porsche": ("Stat2Data/PorschePrice", "Price ~ Mileage", {
        "label": {"Price": "price ($1,000)", "Mileage": "mileage (1,000 miles)"},
        "cases": "cars", "predict": ["Mileage=50", "Mileage=120"], "test": ["Mileage < -0.5"]}),
    "pulse": ("Stat2Data/Pulse", "Active ~ Rest + factor(Exercise)", {
        "label": {"Active": "active pulse (bpm)", "Rest": "resting pulse (bpm)",
                  "Exercise": "exercise level"}, "cases": "students", "bootstrap": 500}),
    "perch": ("Stat2Data/Perch", "Weight ~ Length * Width", {"se": "hc3"}),
    "flies": ("Stat2Data/FruitFlies", "Longevity ~ Treatment + Thorax", {"contrasts": "holm"}),
    "gpa": ("Stat2Data/FirstYearGPA", "GPA ~ HSGPA + SATV", {
        "then": ["HU + SS", "White + FirstGen"], "cases": "students",
        "label": {"GPA": "first-year GPA (points)", "HSGPA": "high school GPA (points)",
                  "SATV": "verbal SAT score (points)", "HU": "humanities credit (hours)",
                  "SS": "social science credit (hours)"}}),
    "diamonds": ("Stat2Data/Diamonds", "log(TotalPrice) ~ log(Carat) + Depth", {
        "label": {"TotalPrice": "price ($)", "Carat": "weight (carats)"},
        "predict": ["Carat=1,Depth=62"]}),
    "housing": ("Ecdat/Housing", "log(price) ~ log(lotsize) + bedrooms + airco + prefarea", {
        "se": "hc1", "test": ["aircoyes = prefareayes", "bedrooms = 0, aircoyes = 0"]}),
    "icecream": ("Ecdat/Icecream", "cons ~ income + price + temp", {"ordered": True, "level": 0.9}),
    "grunfeld": ("Ecdat/Grunfeld", "inv ~ value + capital", {"cluster": "firm", "bootstrap": 300}),
    "computers": ("Ecdat/Computers", "price ~ speed + hd + ram + cd * premium",
                  {"level": 0.99, "se": "hc3"}),
    "ais": ("DAAG/ais", "hg ~ lbm + sex", {
        "label": {"hg": "hemoglobin (g/dl)", "lbm": "lean body mass (kg)", "sex[f]": "women",
                  "sex[m]": "men"}, "cases": "athletes", "permute": 499}),
    "possum": ("DAAG/possum", "hdlngth ~ age * sex + totlngth", {}),
    "hills": ("DAAG/nihills", "log(time) ~ log(dist) + log(climb)", {"permute": 199}),
    "roller": ("DAAG/roller", "depression ~ 0 + weight", {}),
    "cuckoos": ("DAAG/cuckoos", "length ~ species", {"label": {"length": "egg length (mm)"}}),
    "sat": ("psych/sat.act", "SATQ ~ age + factor(gender)", {"then": ["ACT", "ACT:age"]}),
    "bfi": ("psych/bfi", "N1 ~ poly(age, 2) + factor(education) + factor(gender)", {}),
    "galton": ("mosaicData/Galton", "height ~ father + mother + sex", {
        "cluster": "family", "cases": "children",
        "label": {"height": "adult height (inches)", "father": "father's height (inches)",
                  "mother": "mother's height (inches)", "sex[F]": "daughters", "sex[M]": "sons"}}),
    "feet": ("mosaicData/KidsFeet", "width ~ 1", {"test": ["(Intercept) = 9"], "bootstrap": 400}),
    "trail": ("mosaicData/RailTrail", "volume ~ hightemp + I(hightemp^2) + precip + dayType", {}),
    "spending": ("mosaicData/SAT", "sat ~ expend + frac", {"weights": "ratio"}),
    "credit": ("ISLR/Credit", "Balance ~ Income * Student + Limit", {"se": "hc2"}),
    "wage": ("ISLR/Wage", "log(wage) ~ bs(age, df = 4) + education", {"term_tests": 3}),
    "seats": ("ISLR/Carseats", "Sales ~ ShelveLoc * US + Price",
              {"reference": {"ShelveLoc": "Medium"}}),
    "twenty": ("Ecdat/Crime", "log(crmrte) ~ prbarr + prbconv + prbpris + avgsen + polpc + density"
               " + taxpc + region + smsa + pctmin + wcon + wtuc + wtrd + wfir + wser + wmfg + wfed"
               " + wsta + wloc + pctymle", {"cluster": "county"}),
    "journals": ("AER/Journals", "log(subs) ~ log(price / citations)", {"se": "hc0"}),
    "guns": ("AER/Guns", "log(violent) ~ law + prisoners + density + income", {"cluster": "state"}),
    "affairs": ("AER/Affairs", "I(affairs > 0) ~ rating + religiousness + children", {"se": "hc3"}),
    "sleep": ("lme4/sleepstudy", "Reaction ~ Days", {"se": "classical",
        "label": {"Reaction": "reaction time (ms)", "Days": "sleep deprivation (days)"}}),
    "cake": ("lme4/cake", "sqrt(angle) ~ recipe * scale(temp)",
             {"term_tests": 1, "se": "classical"}),
}  # fmt: skip


@functools.cache
def fitted(name):
    data, formula, options = MODELS[name]
    return twicefit.fit(formula, f"rdatasets:{data}", **options)
