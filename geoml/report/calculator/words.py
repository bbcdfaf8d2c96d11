"""All that the calculator can say, under the keys by which its scripts ask for it."""

from geoml.apply.assessment import ONLY_REPEATS
from geoml.apply.judge import BREACHES, HELD, LACKS_INPUT
from geoml.messages import Note

WORDS = {
    # The form
    "typeRow": Note("Type one case"),
    "pasteRows": Note("Paste rows"),
    "trainedOn": Note("Trained: {low} to {high}"),
    "measuredAt": Note("Measured: {low} to {high}"),
    "drive": Note("Drive"),
    "newDrive": Note("A new drive"),
    "clearAll": Note("Empty all"),
    "limitOf": Note("Limit of {target}"),
    "limitHint": Note("30 means 30 either way. Or write: at most 30, at least 5, -30 to 10."),
    "classLimitHint": Note("This class, or a more severe one."),
    "pasteHint": Note(
        "Copy rows from Excel, with their column names, and paste them here: {columns}"
    ),
    "start": Note("Type the inputs to get a prediction."),
    "workedOut": Note("Worked out as {formula}, unless you type it."),
    "aboutModel": Note("About this model"),
    # Results
    "list": Note("{first}, {second}"),
    "neverBroken": Note(
        "No training row was seen to {breach} this limit, so the model has never met such a case. "
        "Check the limit's sign and unit, and do not rely on 'clear' alone."
    ),
    "clearAt": Note("Clear with {input} at {settings}."),
    "neverClear": Note("No value of {input} in the training range keeps the case clear."),
    "clearStretch": Note("Clear"),
    "addedColumns": Note("These columns were worked out from the others: {columns}."),
    "fromTo": Note("{low} to {high}"),
    "interval": Note("{level} interval"),
    "notRuledOut": Note("Not ruled out"),
    "chanceOf": Note("Probability of {name}"),
    "chanceBeyond": Note("Probability that it will {breach} the limit"),
    "exceed": Note("exceed"),
    "fallBelow": Note("fall below"),
    "exceedOrFallBelow": Note("exceed or fall below"),
    "outsideInputs": Note(
        "Outside the training range: {inputs}. Trust neither the prediction nor its interval."
    ),
    "blankInputs": Note("Blank: {inputs}. The interval is widened to allow for that."),
    "row": Note("Row"),
    "limit": Note("Limit check"),
    "outside": Note("Outside the training range"),
    "blank": Note("Blank inputs"),
    "save": Note("Save as CSV"),
    "takenInOrder": Note("The rows have no column names, so they were read as: {columns}."),
    "about": Note("{subject}: {text}"),
    "tally": Note(
        "Of {rows} rows, {beyond} may {breach} the limit ({limit}), for {unknown} geoml "
        "cannot tell, and {clear} are clear."
    ),
    "atLeast": Note("at least {value}"),
    "atMost": Note("at most {value}"),
    "eitherWay": Note("{value} either way"),
    "milderThan": Note("milder than {name}"),
    "limitLine": Note("Limit"),
    "against": Note("Setting to vary"),
    "curveHint": Note(
        "The other inputs stay as typed. The model learned this from records, which need not show "
        "cause and effect: check that the curve goes the way that you expect."
    ),
    # The limit check, in the words of geoml.apply
    "clear": Note("clear of the limit"),
    "mayExceed": Note("may exceed: {reason}"),
    "mayFallBelow": Note("may fall below: {reason}"),
    "cannotTell": Note("cannot tell: {reason}"),
    "measuredAbove": BREACHES["measured"][0],
    "measuredBelow": BREACHES["measured"][1],
    "predictedAbove": BREACHES["predicted"][0],
    "predictedBelow": BREACHES["predicted"][1],
    "intervalAbove": BREACHES["interval"][0],
    "intervalBelow": BREACHES["interval"][1],
    "bandBroken": Note("the latest measurements have broken the model's band"),
    "held": HELD,
    "lacksInput": LACKS_INPUT,
    "blankInput": Note("'{column}' is blank"),
    "contradicted": Note("'{column}' contradicts the stresses given"),
    "worseGround": Note(
        "the latest ring shows worse ground than the model expects at this setting"
    ),
    "gapCode": Note("a cell holds a gap code, such as -9999"),
    "everyInputBlank": Note("every input is blank"),
    "outsideRange": Note("'{column}' is outside the training range"),
    "onlyRepeats": ONLY_REPEATS,
    "noPrediction": Note("there is no prediction"),
    "noInterval": Note("there is no interval"),
    "noModelOfPoint": Note("there is no model of this point"),
    "windowHasGap": Note(
        "the rings in its window do not follow on: give them all, in order of driving"
    ),
    "windowIsUnsure": Note("a row in its window has an input that is blank or out of range"),
    "windowLacksRows": Note("the window lacks rows ahead: add them, or train with `after: 0`"),
    "blankPosition": Note("its position is blank"),
    "unmeasuredDrive": Note("nothing has been measured on this drive yet"),
    "tooFar": Note("it lies too far from any measurement"),
    # Refusals
    "whichDrive": Note("It is not clear which drive this is. Choose it in the form."),
    "notPosition": Note("'{text}' is neither a ring number nor a chainage like K12+345.6."),
    "inCell": Note("{where}: {fault}"),
    "rowAndColumn": Note("Row {row}, column '{heading}'"),
    "needed": Note("it is blank. Fill it in."),
    "notNumber": Note("'{text}' is not a number. Correct it or leave it blank."),
    "notDate": Note("'{text}' is not a date written as 2020-02-01."),
    "notClass": Note("'{text}' is none of the classes {classes}. Correct it or leave it blank."),
    "unclearMark": Note(
        "'{text}' may have a decimal mark or a thousands separator. Write it with a decimal point "
        "and no separators."
    ),
    "otherUnit": Note("'{text}' is not in {unit}. Convert it."),
    "perCentOfSome": Note("'{text}' lacks the per cent sign that others in its column have."),
    "perCentOrFraction": Note(
        "'{text}' may be a per cent or a fraction. The training values ran from {low} to {high}: "
        "write it on that scale, without a per cent sign."
    ),
    "badLimit": Note("'{text}' is not a limit. Write 30, at most 30, at least 5, or -30 to 10."),
    "limitInPerCent": Note("This limit is in per cent. Write the sign too, as in 5%."),
    "overflow": Note("Some inputs are far outside the training range. Check their units."),
    "noRows": Note("There are no rows under the column names."),
    "tooManyRows": Note("The calculator takes at most {most} rows at once. Paste fewer."),
    "noNames": Note(
        "Copy the column names with the rows. Or copy just these columns, in this order: {columns}."
    ),
    "lacksColumns": Note("The rows lack these columns: {columns}."),
    "columnTwice": Note("Several columns could be '{heading}'. Keep one of them."),
    "columnUnit": Note("Column '{heading}' must be in {unit}. Convert it, and correct its unit."),
    "longRow": Note("Row {row} has more cells than there are column names."),
}
