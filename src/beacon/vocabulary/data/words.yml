# Words that stand for one another in any wording. Those joined by | in a key do so both ways;
# those after the colon stand for the key, but the key does not stand for them.
words:
  cancer: carcinoma, adenocarcinoma, neoplasm, neoplasia, tumor, malignancy, ca, carcinomatosis,
    cystadenocarcinoma, microcarcinoma, SCC, oncology
  carcinoma: adenocarcinoma, cancer, ca
  tumor|neoplasm: cancer, carcinoma, malignancy, neoplasia
  metastasis: mets, metastasized, metastases
  breast|mammary:
  lung|pulmonary:
  liver|hepatic:
  kidney|renal:
  heart|cardiac:
  brain|cerebral:
  stomach|gastric:
  skin|cutaneous:
  bone|osseous: skeletal, bony
  eye|ocular:
  ovary|ovarian:
  cervix|cervical:
  uterus|uterine:
  testis|testicular|testicle|testes:
  esophagus|esophageal:
  larynx|laryngeal:
  pharynx|pharyngeal:
  nasopharynx|nasopharyngeal:
  oropharynx|oropharyngeal:
  hypopharynx|hypopharyngeal:
  peritoneum|peritoneal:
  rectum|rectal:
  anus|anal:
  vulva|vulvar:
  penis|penile:
  thymus|thymic:
  spine|spinal:
  intestine|intestinal: bowel
  artery|arterial:
  vein|venous:
  muscle|muscular:
  virus|viral:
  tooth|teeth|dental:
  child|children|childhood|pediatric:
  myeloid|myelogenous|myelocytic|myeloblastic:
  disease|disorder: illness
  transplant: allograft, grafting
  therapy|treatment:
  allergy: hypersensitivity
  surgery|surgical: operation

# Words that may stand inside a name, as "ductal" does in "breast ductal carcinoma".
modifiers:
  - acute chronic severe moderate mild primary secondary advanced recurrent relapsed refractory
    metastatic nonmetastatic malignant benign invasive noninvasive infiltrating noninfiltrating
    inflammatory locally
    early late stage grade unspecified nos adult childhood pediatric juvenile familial hereditary
    idiopathic congenital active symptomatic asymptomatic untreated uncontrolled unresectable
    resectable residual situ diagnosis patients survivors
  - female male left right bilateral upper lower outer inner central middle quadrant lobe portion
    part parts site sites overlapping third wall body head tail gland tract system organ tissue
    cavity urinary solid parenchymal
  - cell cells small nonsmall large squamous nonsquamous adenosquamous ductal duct intraductal lobular
    epithelial serous mucinous clear papillary follicular medullary anaplastic tubular metaplastic
    endometrioid transitional urothelial neuroendocrine undifferentiated differentiated
    sarcomatoid acinar basal germ stromal signet ring triple negative positive luminal
  - mellitus virus viral type immune function lymphoid arterial artery
  - ovarian prostate lung colon colorectal breast endometrial pancreatic gastric gynecologic
