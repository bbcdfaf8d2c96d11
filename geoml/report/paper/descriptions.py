"""How the methods work, in a paper's sentences and equations.

An entry is found by a component's name. One such as "elm C=∞" or "rescale=true" follows where a
setting has that value. In a sentence, ⟦x_i⟧ is a symbol. For Word's sake, a sum with its term,
and brackets under a power, stand in braces.
"""

from geoml.messages import Note
from geoml.report.paper.references import Equation

GAUSSIAN = r"\exp(-\|x - x'\|^2 / 2\sigma^2)"
POLYNOMIAL = r"{(\gamma \, x^T x' + c)}^d"
CURVE = Note("With ⟦S_0⟧ the settlement when loading ended and ⟦t⟧ the time since, the curve is")
WITH_KERNEL = Note("The kernel is")

DESCRIPTIONS: dict[str, tuple[Note | Equation, ...]] = {
    "zscore": (
        Note("With ⟦μ⟧ and ⟦σ⟧ an input's mean and standard deviation in the training rows,"),
        Equation(r"z = \frac{x - \mu}{\sigma}"),
    ),
    "minmax": (
        Note("With the extremes taken from the training rows,"),
        Equation(r"z = \frac{x - x_{\text{min}}}{x_{\text{max}} - x_{\text{min}}}"),
    ),
    "hst": (
        Note(
            "Displacement has a water, a seasonal and an ageing part. With ⟦H⟧ the water depth and "
            "⟦t⟧ the days since the first reading, counted from 1, the factors are"
        ),
        Equation(
            r"H, \; H^2, \; H^3; \quad \sin \omega, \; \cos \omega, \; \sin 2\omega, \; "
            r"\cos 2\omega; \quad \theta, \; \ln \theta"
        ),
        Note("where ⟦ω⟧ = 2π⟦t⟧/365 and ⟦θ⟧ = ⟦t⟧/100."),
    ),
    "lags levels=false": (
        Note("The next change in the reading ⟦S⟧ is predicted from the last ⟦m⟧ changes:"),
        Equation(r"\hat{S}_{t+1} = S_t + f(S_t - S_{t-1}, \ldots, S_{t-m+1} - S_{t-m})"),
        Note("For further steps, each prediction is fed back as an input."),
    ),
    "lags levels=true": (
        Note("The next reading ⟦S⟧ is predicted from the last ⟦m⟧:"),
        Equation(r"\hat{S}_{t+1} = f(S_t, \ldots, S_{t-m+1})"),
        Note("For further steps, each prediction is fed back as an input."),
    ),
    "rockburst": (
        Note("From the tangential stress and the compressive and tensile strengths, these are"),
        Equation(
            r"\text{SCF} = \frac{\sigma_\theta}{\sigma_c}, \quad B_1 = \frac{\sigma_c}{\sigma_t}, "
            r"\quad B_2 = \frac{\sigma_c - \sigma_t}{\sigma_c + \sigma_t}"
        ),
    ),
    "pca": (
        Note(
            "The correlation matrix ⟦R⟧ of the inputs has the eigenvalues ⟦λ_k⟧ and eigenvectors "
            "⟦v_k⟧. A standardized row ⟦z⟧ has the scores ⟦F_k⟧, and each component has the "
            "contribution ⟦η_k⟧:"
        ),
        Equation(
            r"R v_k = \lambda_k v_k, \quad F_k = z^T v_k, \quad "
            r"\eta_k = \lambda_k / {\sum_{j=1}^{p} \lambda_j}"
        ),
    ),
    "kpca": (
        Note(
            "The centred kernel matrix ⟦K⟧ of the ⟦n⟧ training rows has the eigenvalues ⟦λ_k⟧ and "
            "eigenvectors ⟦u_k⟧. A row whose centred kernel values are ⟦κ⟧ has the scores ⟦F_k⟧, "
            "and each component has the contribution ⟦η_k⟧:"
        ),
        Equation(
            r"K u_k = \lambda_k u_k, \quad F_k = \kappa^T u_k / \sqrt{\lambda_k}, \quad "
            r"\eta_k = \lambda_k / {\sum_{j=1}^{n} \lambda_j}"
        ),
    ),
    "kpca kernel=gaussian": (WITH_KERNEL, Equation(f"k(x, x') = {GAUSSIAN}")),
    "kpca kernel=polynomial": (WITH_KERNEL, Equation(f"k(x, x') = {POLYNOMIAL}")),
    "kpca kernel=mixed": (
        Note("The kernel mixes a Gaussian and a polynomial one:"),
        Equation(rf"k(x, x') = w \, {GAUSSIAN} + (1 - w) {POLYNOMIAL}"),
    ),
    "rescale=true": (Note("The scores were scaled again, in the same way as the inputs."),),
    "elm": (
        Note(
            "It has one hidden layer of ⟦L⟧ sigmoid nodes, with the weights ⟦w_j⟧ and biases ⟦b_j⟧:"
        ),
        Equation(r"f(x) = {\sum_{j=1}^{L} \frac{\beta_j}{1 + \exp(-w_j^T x - b_j)}}"),
        Note(
            "With ⟦H⟧ the nodes' outputs on the training rows and ⟦y⟧ their targets, the output "
            "weights are found in one step:"
        ),
        Equation(r"\beta = {(H^T H + I / C)}^{-1} H^T y"),
    ),
    "elm C=∞": (Note("An infinite ⟦C⟧ gives the Moore–Penrose solution."),),
    "kelm": (
        Note(
            "With ⟦K⟧ the kernel matrix of the training rows ⟦x_i⟧ and ⟦y⟧ their targets, it "
            "predicts"
        ),
        Equation(r"f(x) = {\sum_{i=1}^{n} a_i \, k(x, x_i)}, \quad a = {(K + I / C)}^{-1} y"),
    ),
    "rvm": (
        Note("It is a sum of kernels at the training rows ⟦x_i⟧:"),
        Equation(r"f(x) = w_0 + {\sum_{i=1}^{n} w_i \, k(x, x_i)}"),
        Note(
            "Each weight has a normal prior with its own precision ⟦α_i⟧. With these on the "
            "diagonal of ⟦A⟧, the design matrix ⟦Φ⟧ and the noise variance ⟦σ⟧², the weights have "
            "the posterior covariance and mean"
        ),
        Equation(
            r"\Sigma = {(\sigma^{-2} \Phi^T \Phi + A)}^{-1}, \quad "
            r"\mu = \sigma^{-2} \Sigma \Phi^T y"
        ),
        Note(
            "The precisions and the noise maximize the marginal likelihood. Most weights then "
            "vanish, and the rows that remain are the relevance vectors."
        ),
    ),
    "kernel=gaussian": (WITH_KERNEL, Equation(r"k(x, x') = \exp(-\|x - x'\|^2 / s)")),
    "kernel=laplacian": (WITH_KERNEL, Equation(r"k(x, x') = \exp(-\|x - x'\|_1 / s)")),
    "kernel=polynomial": (WITH_KERNEL, Equation(r"k(x, x') = {(x^T x' / s + 1)}^d")),
    "bp": (
        Note("It has one hidden layer of ⟦L⟧ nodes, and is trained by L-BFGS with weight decay:"),
        Equation(r"f(x) = \beta_0 + {\sum_{j=1}^{L} \beta_j \tanh(w_j^T x + b_j)}"),
    ),
    "hyperbolic": (CURVE, Equation(r"S = S_0 + \frac{t}{a + b t}")),
    "exponential": (CURVE, Equation(r"S = S_f - (S_f - S_0) \exp(-k t)")),
    "hoshino": (CURVE, Equation(r"S = S_0 + A K \sqrt{\frac{t}{1 + K^2 t}}")),
    "asaoka": (
        Note("A line through readings at equal steps gives the final settlement ⟦S_f⟧:"),
        Equation(r"S_i = \beta_0 + \beta_1 S_{i-1}, \quad S_f = \frac{\beta_0}{1 - \beta_1}"),
    ),
    "hho": (
        Note(
            "Each hawk ⟦X⟧ is a candidate, and the prey ⟦B⟧ is the best so far. With ⟦r⟧ uniform "
            "on [0, 1] and ⟦τ⟧ the share of the search that is spent, the prey's energy is"
        ),
        Equation(r"E = 2 (2 r - 1)(1 - \tau)"),
        Note(
            "While |⟦E⟧| ≥ 1 a hawk explores at random. Below that it besieges the prey, softly "
            "if |⟦E⟧| ≥ 0.5 and otherwise hard, with a random jump strength ⟦J⟧:"
        ),
        Equation(
            r"X_{\text{soft}} = B - X - E \, |J B - X|, \quad X_{\text{hard}} = B - E \, |B - X|"
        ),
        Note("Half of the besieges are dives with a Lévy flight, kept only if they gain."),
    ),
    "pso": (
        Note(
            "Each particle ⟦X⟧ is a candidate. Its velocity ⟦V⟧ is pulled to its own best point "
            "⟦P⟧ and to the swarm's, ⟦B⟧:"
        ),
        Equation(
            r"V_{t+1} = w V_t + c_1 r_1 (P - X_t) + c_2 r_2 (B - X_t), \quad "
            r"X_{t+1} = X_t + V_{t+1}"
        ),
        Note("The inertia ⟦w⟧ falls from 0.9 to 0.4, and ⟦r_1⟧ and ⟦r_2⟧ are uniform on [0, 1]."),
    ),
    "woa": (
        Note(
            "Each whale ⟦X⟧ is a candidate, and ⟦B⟧ is the best so far. With equal chances a whale "
            "encircles it or spirals towards it:"
        ),
        Equation(
            r"X_{t+1} = B - A \, |D B - X_t|, \quad X_{t+1} = B + |B - X_t| \, e^{l} \cos(2 \pi l)"
        ),
        Note(
            "⟦A⟧, ⟦D⟧ and ⟦l⟧ are random, and the range of ⟦A⟧ shrinks from ±2 to 0. While "
            "|⟦A⟧| ≥ 1, a whale encircles a random one instead."
        ),
    ),
    "cuckoo": (
        Note(
            "Each nest ⟦X⟧ is a candidate, and ⟦B⟧ is the best so far. An iteration tries a Lévy "
            "flight ⟦L⟧, and then a step along the gap between two random nests:"
        ),
        Equation(r"X' = X + 0.01 \, g \, L \, (X - B), \quad X' = X + r \, (X_p - X_q)"),
        Note(
            "⟦g⟧ is standard normal and ⟦r⟧ uniform on [0, 1]. In the second step each coordinate "
            "stays with the chance ⟦p_a⟧. A nest moves only if it is then no worse."
        ),
    ),
    "file": (Note("Nothing was fitted or tuned on that file."),),
    "regression": (
        Note("Over ⟦n⟧ test rows with the measured values ⟦y_i⟧, the scores are"),
        Equation(
            r"\text{RMSE} = \sqrt{\frac{1}{n} {\sum_{i=1}^{n} {(\hat{y}_i - y_i)}^2}}, \quad "
            r"\text{MAE} = \frac{1}{n} {\sum_{i=1}^{n} |\hat{y}_i - y_i|}"
        ),
        Equation(
            r"R^2 = 1 - \frac{\sum_{i=1}^{n} {(\hat{y}_i - y_i)}^2}"
            r"{\sum_{i=1}^{n} {(y_i - \bar{y})}^2}, \quad "
            r"\text{MAPE} = \frac{100}{n} {\sum_{i=1}^{n} \frac{|\hat{y}_i - y_i|}{|y_i|}}"
        ),
    ),
    "classification": (
        Note(
            "Accuracy is the share of test rows in the right class. From a class's true positives "
            "(TP), false positives (FP) and false negatives (FN), its precision, recall and F1 are"
        ),
        Equation(
            r"P = \frac{\text{TP}}{\text{TP} + \text{FP}}, \quad "
            r"R = \frac{\text{TP}}{\text{TP} + \text{FN}}, \quad F_1 = \frac{2 P R}{P + R}"
        ),
        Note("The overall values are their plain means over the classes."),
    ),
}
DESCRIPTIONS["htt"] = (
    *DESCRIPTIONS["hst"],
    Note("Trailing means of the air temperature and of the water depth are added."),
)
DESCRIPTIONS["hstt"] = (
    *DESCRIPTIONS["hst"],
    Note("The air temperature's departure from its season is added, with a delay."),
)
