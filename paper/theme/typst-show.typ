#show: article.with(
  title: [$title$],
$if(subtitle)$
  subtitle: [$subtitle$],
$endif$
$if(abstract)$
  abstract: [$abstract$],
$endif$
$if(keywords)$
  keywords: [$for(keywords)$$keywords$$sep$; $endfor$],
$endif$
)
