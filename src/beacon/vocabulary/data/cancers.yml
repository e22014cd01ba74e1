# `names` mean the same as the entry. `kinds` are narrower, as are the entries that it `includes`.
# `except` lists longer names that hold one of these but mean something else.
diseases:
  cancer:
    names: malignancy, neoplasm, tumor, malignant disease
    kinds: [carcinoma, "*carcinoma|*sarcoma|*blastoma|*glioma|*cytoma|*thelioma|*seminoma", metastasis,
      carcinoid, thymoma, meningioma, chordoma, germinoma, paraganglioma, craniopharyngioma, teratoma,
      insulinoma, schwannoma]
    includes: breast cancer, lung cancer, prostate cancer, colorectal cancer, liver cancer,
      pancreatic cancer, esophageal cancer, ovarian cancer, bladder cancer, kidney cancer,
      head and neck cancer, brain cancer, skin cancer, sarcoma, hematologic cancer, neuroendocrine tumor
    except: tumor necrosis factor, anti cancer|tumor

  breast cancer:
    kinds: DCIS, LCIS, ductal|intraductal|lobular carcinoma, MBC, Paget disease nipple|breast,
      Paget nipple|breast, phyllodes tumor, nipple cancer, HER2 positive|negative|low BC, HER2 BC,
      metastatic|advanced|early BC, breast sarcoma|angiosarcoma
    includes: triple negative breast cancer
    except: pancreatic|prostate|salivary|biliary|bile|parotid|collecting|hepatic|lacrimal ductal|intraductal carcinoma,
      intraductal papillary mucinous, mammary analogue|analog, breast cancer resistance protein
  triple negative breast cancer:
    names: TNBC, mTNBC, aTNBC, eTNBC, triple negative ... breast cancer, breast cancer ... triple negative,
      triple negative BC
  lung cancer:
    names: bronchogenic|bronchial|bronchus cancer
    kinds: bronchioloalveolar|bronchoalveolar carcinoma, Pancoast tumor, lung carcinoid, pulmonary blastoma
    includes: non-small cell lung cancer, small cell lung cancer
    except: secondary cancer ... lung, metastatic-to ... lung
  non-small cell lung cancer:
    names: NSCLC, mNSCLC, aNSCLC, nsqNSCLC, sqNSCLC, non-small lung cancer, non-small cell bronchial|bronchogenic cancer,
      non-small-cell-lung, nonsmallcell lung cancer, non-small cell ... lung cancer, lung cancer ... non-small cell
    kinds: lung adenocarcinoma, squamous|non-squamous|adenosquamous|epidermoid lung cancer, lung SCC,
      large cell lung cancer, bronchioloalveolar|bronchoalveolar carcinoma, LUAD, LUSC
  small cell lung cancer:
    names: SCLC, oat cell cancer, small cell bronchial|bronchogenic cancer
  mesothelioma:
    kinds: MPM
  prostate cancer:
    names: PCa
    kinds: CRPC, mCRPC, nmCRPC, HSPC, mHSPC, CSPC, mCSPC, HRPC, mPC
  colorectal cancer:
    names: CRC, mCRC, colo-rectal cancer, bowel cancer, colorectum cancer
    kinds: rectosigmoid cancer
    includes: colon cancer, rectal cancer
    except: small bowel cancer
  colon cancer:
    kinds: sigmoid|cecum|cecal cancer
  rectal cancer:
  anal cancer:
  liver cancer:
    kinds: hepatoblastoma, intrahepatic cholangiocarcinoma, fibrolamellar carcinoma
    includes: hepatocellular carcinoma
    except: secondary cancer ... liver, metastatic-to ... liver
  hepatocellular carcinoma:
    names: HCC, uHCC, aHCC, hepatoma, hepatocarcinoma, hepato-cellular cancer, hepatocellular cancer, liver cell carcinoma
  biliary tract cancer:
    names: biliary cancer, BTC
    kinds: gallbladder|gall-bladder|ampullary cancer, ampulla Vater cancer
    includes: cholangiocarcinoma
  cholangiocarcinoma:
    names: bile duct cancer, cholangiocellular carcinoma
    kinds: Klatskin
  pancreatic cancer:
    kinds: PDAC, mPDAC, LAPC, pNET, islet cell cancer
  gastric cancer:
    kinds: gastroesophageal|gastro-esophageal|esophagogastric|GEJ cancer, cardia cancer,
      gastroesophageal|gastro-esophageal|esophagogastric junction cancer, linitis plastica
  esophageal cancer:
    kinds: ESCC, gastroesophageal|esophagogastric|GEJ cancer, gastroesophageal|esophagogastric junction cancer
  ovarian cancer:
    kinds: HGSOC, EOC, ovarian carcinosarcoma, granulosa cell tumor
  cervical cancer:
    names: cervix uteri cancer
    except: cervical intraepithelial neoplasia, cervical spine|esophageal|lymph
  endometrial cancer:
    names: corpus uteri cancer, uterine corpus|body cancer, womb cancer
    kinds: uterine cancer, uterine carcinosarcoma
    except: uterine cervix
  uterine cancer:
    kinds: uterine sarcoma|leiomyosarcoma
    includes: endometrial cancer
    except: uterine cervix
  bladder cancer:
    kinds: NMIBC, MIBC, mUC, urothelial cancer, transitional cell carcinoma
    except: gall bladder, upper tract urothelial, renal pelvis transitional cell, renal pelvis urothelial
  urothelial carcinoma:
    names: transitional cell carcinoma, urothelial cancer, urothelium cancer
    kinds: UTUC, mUC, NMIBC, MIBC, bladder cancer
    except: gall bladder
  kidney cancer:
    kinds: Wilms, nephroblastoma
    includes: renal cell carcinoma
  renal cell carcinoma:
    names: RCC, mRCC, aRCC, hypernephroma, renal carcinoma
    kinds: ccRCC, nccRCC
  testicular cancer:
    kinds: seminoma, non-seminoma
  thyroid cancer:
    kinds: MTC, DTC, Hurthle cell cancer
  head and neck cancer:
    names: head neck cancer, HNC
    kinds: HNSCC, SCCHN, OSCC, OPSCC, oral|mouth|tongue|lip|tonsil|throat|glottis|sinonasal|salivary|parotid cancer,
      larynx|pharynx|oropharynx|hypopharynx cancer, paranasal sinus cancer, nasal cavity cancer, neck cancer
    includes: nasopharyngeal cancer
  nasopharyngeal cancer:
    names: NPC
  brain cancer:
    names: brain tumor, CNS|intracranial tumor, central nervous system tumor
    kinds: medulloblastoma, meningioma, ependymoma, brain stem tumor
    includes: glioma
  glioma:
    kinds: astrocytoma, oligodendroglioma, oligoastrocytoma, DIPG, HGG, LGG, glial tumor
    includes: glioblastoma
  glioblastoma:
    names: GBM, rGBM, glioblastoma multiforme, grade 4 astrocytoma|glioma, astrocytoma|glioma grade 4
    kinds: gliosarcoma
    except: anti GBM
  neuroblastoma:
    kinds: ganglioneuroblastoma
  skin cancer:
    kinds: basal cell carcinoma, BCC, cSCC, NMSC, Merkel cell, non-melanoma skin
    includes: melanoma
  melanoma:
    kinds: lentigo maligna
  sarcoma:
    kinds: ["*sarcoma", GIST, gastrointestinal stromal tumor, Ewing]
  osteosarcoma:
    names: osteogenic sarcoma
  gastrointestinal stromal tumor:
    names: GIST
  neuroendocrine tumor:
    names: NET, neuro-endocrine tumor
    kinds: carcinoid, pNET, insulinoma, gastrinoma, islet cell tumor

  hematologic cancer:
    names: hematologic|hematological|haemato|hematopoietic|blood cancer
    includes: leukemia, lymphoma, multiple myeloma, myelodysplastic syndrome, myeloproliferative neoplasm
  leukemia:
    kinds: CMML, JMML
    includes: acute myeloid leukemia, acute lymphoblastic leukemia, chronic lymphocytic leukemia,
      chronic myeloid leukemia
  acute myeloid leukemia:
    names: AML, acute non-lymphocytic|non-lymphoblastic|granulocytic leukemia, ANLL
    kinds: APL, promyelocytic leukemia, erythroleukemia,
      acute monocytic|monoblastic|myelomonocytic|megakaryoblastic|megakaryocytic|erythroid leukemia
  acute lymphoblastic leukemia:
    names: ALL, acute lymphocytic|lymphoid|lymphatic leukemia, lymphoblastic leukemia
  chronic lymphocytic leukemia:
    names: CLL, chronic lymphoid|lymphatic leukemia, leukemia lymphocytic chronic
    kinds: small lymphocytic lymphoma, SLL
  chronic myeloid leukemia:
    names: CML, chronic granulocytic leukemia, chronic phase myeloid leukemia
  lymphoma:
    includes: hodgkin lymphoma, non-hodgkin lymphoma
  hodgkin lymphoma:
    names: Hodgkin, Hodgkin disease, HL, cHL
  non-hodgkin lymphoma:
    names: non-Hodgkin, NHL, iNHL, nonhodgkin disease
    kinds: B-cell|T-cell|NK-cell lymphoma, Burkitt, marginal zone lymphoma, MZL, MALT lymphoma, PTCL, CTCL, ALCL, PCNSL,
      mycosis fungoides, Sezary, Waldenstrom, lymphoplasmacytic|lymphoblastic|immunoblastic|indolent lymphoma,
      small lymphocytic lymphoma, large cell lymphoma, diffuse ... lymphoma, CNS lymphoma, central nervous system lymphoma
    includes: diffuse large B-cell lymphoma, follicular lymphoma, mantle cell lymphoma
  diffuse large B-cell lymphoma:
    names: DLBCL, diffuse large cell lymphoma, large B-cell lymphoma, LBCL
  follicular lymphoma:
    names: follicular non-Hodgkin lymphoma
  mantle cell lymphoma:
    names: MCL
    except: MCL injury|tear|sprain|1
  multiple myeloma:
    names: myeloma, MM, RRMM, NDMM, Kahler disease, plasma cell neoplasm
    kinds: plasmacytoma
  myelodysplastic syndrome:
    names: MDS, myelodysplasia, myelodysplastic, preleukemia
    kinds: refractory anemia excess blasts, RAEB
  myeloproliferative neoplasm:
    names: MPN, myeloproliferative
    kinds: myelofibrosis, polycythemia vera, essential thrombocythemia|thrombocytosis
